from runbench.cli import main

main()
