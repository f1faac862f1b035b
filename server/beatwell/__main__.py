from beatwell.cli import main

main(prog_name="beatwell")
