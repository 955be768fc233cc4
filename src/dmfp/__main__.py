from dmfp.cli import main

main()
