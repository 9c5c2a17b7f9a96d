"""What the header and the command's help declare."""

import re

from product import BUILD, ROOT, run

HEADER = re.sub(r"//.*", "", (ROOT / "include/visviva.h").read_text())
FUNCTIONS = {
    name: (result, [] if arguments == "void" else arguments.split(","))
    for result, name, arguments in re.findall(
        r"^(\w[\w ]*[ *])(vv_\w+)\((.*?)\);", HEADER, re.M | re.S
    )
}
STRUCTS = {
    name: body for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", HEADER, re.S)
}
COMMANDS = re.findall(r"^  ((?!visviva)[a-z]+(?: [a-z]+)?)  ", run(BUILD / "visviva", "-h"), re.M)
