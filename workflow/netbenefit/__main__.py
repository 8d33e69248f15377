from netbenefit.cli import app

app(prog_name="netbenefit")
