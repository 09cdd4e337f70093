from afs.cli import main

main()
