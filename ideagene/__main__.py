from ideagene.cli import main

main()
