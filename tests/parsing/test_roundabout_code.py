"""Tasks that reach their code in roundabout ways. In each case, `«old¦new»` is the edit."""

import re

from tests.parsing.test_fingerprints import checkout  # noqa: F401

HEAD = "import importlib, os, pathlib\nfrom scheduler import *\nHERE = pathlib.Path(__file__).parent\n"
ONE = "def run(): return «1¦2»"
REGISTRY = "REG = {}\ndef register(f):\n    REG[f.__name__] = f"
SET_UP = 'os.environ["RATE"] = "«1¦2»"'
# The top of the DAG file, the body of its task, and other files
COUNTS = {
    "a private method": ("class C:\n    def __a(self): return «1¦2»", "C()", {}),
    "an attribute set from outside": ("class C: pass\nC._r = «1¦2»", "C", {}),
    "a subclass": ("class C: pass\nclass D(C): x = «1¦2»", "C.__subclasses__()", {}),
    "an annotation in quotes": ('class Row: a: list["Item"]\nclass Item: r = «1¦2»', "Row", {}),
    "a docstring that is used": ('def q(): "select «1¦2»"', "q.__doc__", {}),
    "globals": (ONE, 'globals()["r" + "un"]', {}),
    "a query of pandas": ("LIMIT = «1¦2»", 'frame.query("x > @LIMIT")', {}),
    "set-up under an if": (f"if True:\n    {SET_UP}", "0", {}),
    "set-up by an import": ("import m", "0", {"m.py": f"import os\n{SET_UP}"}),
    "set-up by a call": ("from m import go\ngo()", "0", {"m.py": f"import os\ndef go():\n    {SET_UP}"}),
    "set-up by a late import's import": ("", "import m", {"m.py": "import n", "n.py": f"import os\n{SET_UP}"}),
    "a library's setting": ("from decimal import getcontext\ngetcontext().prec = «3¦6»", "0", {}),
    "a library's registry": ("import atexit\n@atexit.register\ndef f(): «1¦2» + 1", "0", {}),
    "a late registry": (
        "",
        "from m import REG; REG",
        {"m.py": "from r import REG\nimport s", "r.py": REGISTRY, "s.py": f"from r import register\n@register\n{ONE}"},
    ),
    "a late subclass": ("", "from m import C; C", {"m.py": "class C:\n    __init_subclass__ = 0\nclass D(C): x=«1¦2»"}),
    "a star import": ("", "from m import X; X", {"m.py": "X = 0\nfrom n import *", "n.py": "X = «1¦2»"}),
    "a computed module": ("", 'importlib.import_module(f"p.{name}")', {"p/__init__.py": "", "p/a.py": ONE}),
    "a computed sibling": (
        "from p import load",
        "load(0)",
        {"p/__init__.py": "def load(n): __import__(__name__ + n)", "p/a.py": ONE},
    ),
    "a whole package": ("import p.a", "print(p)", {"p/a.py": ONE}),
    "a module loaded by its path": (
        "s = importlib.util.spec_from_file_location('j', HERE / ('j.' + 'py'))\n"
        "j = importlib.util.module_from_spec(s)\ns.loader.exec_module(j)",
        "j.run()",
        {"j.py": ONE},
    ),
    "a file that filled a library's object": (
        "import jinja2\nT = jinja2.Template(next(HERE.glob('*.csv')).read_text())",
        "T",
        {"a.csv": "«1¦2»"},
    ),
    "a file that the task opens": ("", '(HERE / "folder" / "q.sql").read_text()', {"folder/q.sql": "«1¦2»"}),
    "a script that a shell runs": ("", 'os.system(f"python {HERE}/j/job.py --all")', {"j/job.py": ONE}),
    "an include": ("", """return "{% include 'i.txt' %}" """, {"i.txt": "«1¦2»"}),
    "default_args": ("DEFAULTS = {'schema': «1¦2»}", 'return "{{ dag.default_args.schema }}"', {}),
}
DOES_NOT_COUNT = {
    "the order of imports": ("", "«import re; import abc¦import abc; import re»; re, abc", {}),
    "a colour": ("class C: ui_color = '«#fff¦#000»'", "C", {}),
    "warnings": ("import warnings\n«¦warnings.simplefilter('ignore')»", "0", {}),
    "a factory's retries": ("import m\nm.make(«1¦2»)", "0", {"m.py": "def make(retries): print(retries)"}),
    "a script's layout": ("", 'os.system("python job.py")', {"job.py": "print(«1¦ 1 »)"}),
    "a dump that is too big for a template": ("#«1¦2»", 'print("dump.sql")', {"dump.sql": "x" * (11 << 20)}),
    "pydantic": ("import pydantic\n@pydantic.validate_call\ndef f(x: int): ...  # «1¦2»", "f(1)", {}),
}


def test_an_edit_counts_wherever_the_task_reaches(checkout):  # noqa: F811
    wrong = []
    for case, (top, body, files) in (COUNTS | DOES_NOT_COUNT).items():
        dag = f"with DAG('d', default_args=vars().get('DEFAULTS')):\n    @task\n    def t(): {body}\n    t()"
        files, found = files | {"d.py": f"{HEAD}{top}\n{dag}"}, []
        for side in (r"\1", r"\2"):
            for name, text in files.items():
                (checkout.dags / name).parent.mkdir(exist_ok=True)
                (checkout.dags / name).write_text(re.sub("«(.*?)¦(.*?)»", side, text))
            found.append(checkout.fingerprints())
        for name in files:
            (checkout.dags / name).unlink()
        wrong += [case] if (found[0] != found[1]) != (case in COUNTS) else []
    assert not wrong
