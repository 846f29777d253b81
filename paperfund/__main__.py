from paperfund.cli.main import main

main()
