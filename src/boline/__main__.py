from boline.cli.main import main

main()
