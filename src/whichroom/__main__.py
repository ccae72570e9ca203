from whichroom.cli import main

main()
