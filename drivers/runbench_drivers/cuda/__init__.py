"""What only the GPU drivers need. It lies apart so that changing it makes no other engine's results stale."""
