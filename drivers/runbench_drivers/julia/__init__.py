"""What the Julia engines share. Nothing here may import hashlib or ssl, whose OpenSSL would displace Julia's."""
