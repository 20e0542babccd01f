"""New starts, addresses and what the page downloads, without a browser."""

import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from synnet import Model, Network, Optimizer, SynnetError
from synnet.data import prepare, table
from synnet.data.encoded import EncodedTable
from synnet.rule.gates import Sigmoid
from synnet.storage import dumps
from synnet.viewer import address
from synnet.viewer.experiment import Experiment
from tests.helpers import XOR_X, XOR_Y, bits
from tests.viewer.commands import do, fetch, start

POINTS = [[-0.5, 0, 0], [0.5, 0.1, 1], [0, 0.9, 3], [0.2, -0.7, 1]]
STARTS = [
    {"data": "iris", "target": "petal_width", "hidden": "3,2", "seed": "4"},
    {"data": "moons", "noise": 0.3, "holdout": 0.5, "inputs": ["x²", "x·y", "sin 4y"]},
    {"data": "hills", "optimizer": "adam", "batch_size": 7, "schedule": "1:0.5", "l1": 0.01},
    {"data": "drawn", "points": POINTS, "notation": "bias", "init": "0.1"},
    {"data": "spirals"},
    {"data": "bars", "hidden": "Conv(2, 3), MaxPool(2), 3", "holdout": 0.9},
    {"data": "parity", "length": 3, "hidden": "2"},
]


def ran(session):
    """Run the downloaded code, and return its network."""
    scope = {}
    exec(fetch(session, "code"), scope)
    return scope["net"]


@pytest.mark.parametrize("options", STARTS)
def test_the_link_and_the_code_lead_to_the_same_moment(options):
    session = start(None)
    do(session, "restart", **options)
    do(session, "step", unit="epoch")
    hidden = session.stepper.net.columns[1:-1]
    do(session, "add_neuron", near=hidden[-1][0].name)
    do(session, "step", unit="sample")
    do(session, "set", field="rate", value="0,02")
    do(session, "step", unit="epoch")
    do(session, "shrink", layer=len(hidden))
    link = do(session, "back", unit="layer")["address"]  # so that an edit lies ahead
    other = start("xor")
    assert do(other, "follow", f"#{link}".encode())["address"] == link
    by_command = start(f"http://127.0.0.1:8000/#{link}")
    for net in other.stepper.net, by_command.stepper.net, ran(session):
        assert (bits(net), net.notation) == (
            bits(session.stepper.net),
            session.stepper.net.notation,
        )
    assert other.stepper.edits == session.stepper.edits


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("code=print(1)", "unknown field 'code'"),
        ("data=/etc/hostname", "unknown built-in table"),
        ("table=secret.csv", "open it first"),
        ("data=moons&points=[[0,0,0]]", "moons takes no points"),
        ("data=drawn&noise=0.1", "drawn takes no noise"),
        ("show=errors", "unknown thing to show"),
        ("hidden=[5000]", "limit is 1,000"),
        ("rate=[1]", "rate must be|'rate' of the experiment"),
        ("data=drawn&points=[[0,0,0],[9,9,1]]", "from -1 to 1"),
        ('edits=[[0,"call","rename",{}]]', "unknown edit"),
        ('edits=[[0,"set",null,"__class__",1]]', "has no '__class__'"),
        ('edits=[[0,"set",null,[],1]]', "names nothing"),
        ('edits=[[0,"remedy",{"hidden":[5000]}]]', "limit is 1,000"),
        ("edits=[[]]", "position"),
        ("position=999999999999999", "stops at"),
    ],
)
def test_a_bad_link_is_refused_by_name(link, words):
    with pytest.raises(SynnetError, match=words):
        Experiment.at(address.from_text(link))
    assert re.search(words, start("xor").answer({"do": "follow"}, link.encode())["error"])


NUMPY_ALONE = """
import json, sys
for name in "pandas matplotlib PIL networkx starlette uvicorn llvmlite joblib tqdm bs4".split():
    sys.modules[name] = None
from synnet.data.encoded import EncodedTable
from synnet.rule.gates import Sigmoid
from synnet.storage import loads_network
from synnet.viewer.experiment import Experiment
from synnet.viewer.session import Session
from synnet.viewer.tables import Source

starts, table, model = json.load(sys.stdin)
table = EncodedTable.from_json(table)
sources = Source("t", table), Source("t", table, loads_network(model))
sessions = [Session(Experiment.at(each)) for each in starts]
for session in sessions + [Session(Experiment.new({}, source)) for source in sources]:
    for command in [
        {"do": "step", "unit": "epoch"}, {"do": "select", "part": "h1_0"},
        {"do": "set", "field": "rate", "value": "0.1"}, {"do": "back", "unit": "neuron"},
        {"do": "download", "kind": "model"}, {"do": "download", "kind": "markdown"},
        {"do": "restart"}, {"do": "undo"}, {"do": "lesson", "name": "xor"},
    ]:
        assert "error" not in (reply := session.answer(command)), (command, reply["error"])
assert "error" not in session.answer({"do": "diagnose"})
"""


def test_the_session_needs_numpy_alone():
    setup = prepare({"a": [1, 2, 3, 4], "b": [*"xyzx"], "c": [1.5, 2.5, 0.5, 3]})
    starts = [
        {"data": "iris"},
        STARTS[1],
        {"data": "recall", "length": 3},
        {"data": "drawn", "points": POINTS},
    ]
    given = json.dumps([starts, EncodedTable.of(setup.data).to_json(), dumps(setup.net)])
    subprocess.run([sys.executable, "-c", NUMPY_ALONE], input=given, text=True, check=True)


def test_breakpoints_outlast_a_new_start_if_their_parts_do():
    session = start("xor", hidden=3)
    do(session, "break_on_loss", value="0.1")
    for name in "h1_0", "h1_2":
        do(session, "toggle_breakpoint", kind="fires", part=name)
    assert len(do(session, "restart", seed="1")["breakpoints"]) == 3
    assert do(session, "restart", hidden="2")["breakpoints"][1:] == ["h1_0 fires"]


def test_undo_brings_back_the_layers_and_the_seed_and_loses_no_run():
    session = start("xor")
    do(session, "restart", hidden="3", seed="5")
    do(session, "restart", hidden="2")
    trained = do(session, "step", unit="epoch")["position"]
    do(session, "undo")
    values = do(session, "restart", data="and")["setup"]["values"]
    assert (values["hidden"], values["seed"]) == ("3", "5")
    assert [do(session, "undo")["position"] for _ in range(2)] == [0, trained]
    assert do(session, "redo")["position"] == 0


def test_a_loss_stays_with_its_table():
    session = start("moons")
    do(session, "set", field="loss", value="squared")
    assert do(session, "restart")["setup"]["values"]["loss"] == "squared"
    do(session, "set", field="loss", value="cross_entropy")
    do(session, "restart", data="sum")
    assert bits(session.stepper.net) == bits(prepare("sum").net)


def test_the_run_before_is_kept_for_comparison_on_the_same_data_only():
    session = start("moons")
    do(session, "play", unit="epoch", count=1)
    before = do(session, "step", unit="epoch")["epoch"]
    assert len(do(session, "restart", seed="1")["timeline"]["earlier"]) == before
    assert do(session, "restart", data="circles")["timeline"]["earlier"] == []


def test_scores_have_the_tables_units_and_their_baseline():
    prices = [10_000 + 3_001 * i for i in range(10)]
    rows = "".join(f'{i},"${price:,}"\n' for i, price in enumerate(prices))
    results = do(start(f"age,price\n{rows}".encode(), decimal="."), "look")["results"]
    assert (results["scores"][0][3], results["guess"]) == (
        f"${round(np.std(prices), -1):,.0f}",
        "$23,500",
    )


def test_a_table_that_needs_an_option_asks_for_it_in_the_pages_words():
    session, dates = start("xor"), b"on,y\n01/02/2024,1.5\n03/02/2024,2\n04/02/2024,4\n"
    reply = session.answer({"do": "open", "name": "t.csv"}, dates)
    assert reply["error"].endswith("To say which, use “Dates”")
    assert reply["question"] == {"option": "dates", "label": "Dates", "values": ["dmy", "mdy"]}
    about = do(session, "open", dates, name="t.csv", dates="dmy")["setup"]["data"]["about"]
    assert "2024-02-01 to 2024-02-04" in about
    assert (
        "2024-01-02 to 2024-04-02" in do(session, "restart", dates="mdy")["setup"]["data"]["about"]
    )


def test_a_workbook_has_its_sheets_and_is_described_again():
    book, content = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for sheet, names in (book.active, "abc"), (book.create_sheet("second"), "uvw"):
        for row in [*names], *([i, i * i % 5 + 0.5, i / 3] for i in range(9)):
            sheet.append(row)
    book.save(content)
    session = start("xor")
    assert (
        do(session, "open", content.getvalue(), name="b.xlsx")["setup"]["lists"]["sheet"][1]
        == "second"
    )
    assert "Target   a" in do(session, "restart", target="a")["setup"]["data"]["about"]
    assert "Target   w" in do(session, "restart", sheet="second")["setup"]["data"]["about"]
    assert do(session, "restart", inputs=["v"])["setup"]["data"]["inputs"] == [
        ["u", False],
        ["v", True],
    ]


@pytest.mark.parametrize(
    ("data", "command"),
    [
        ("sum", {"do": "set", "field": "loss", "value": "cross_entropy"}),
        ("iris", {"do": "set", "field": "loss", "value": "squared"}),
        ("xor", {"do": "restart", "output_gate": "softmax"}),
        ("xor", {"do": "set", "field": "gate", "value": "softmax", "part": "h1_0"}),
        ("xor", {"do": "set", "field": "weight_decay", "value": "-1"}),
        ("xor", {"do": "set", "field": "weight_decay", "value": "x"}),
        ("xor", {"do": "set", "field": "batch_size", "value": "0"}),
        ("xor", {"do": "connect", "source": "h1_0", "dest": "h1_0"}),
    ],
)
def test_a_refusal_holds_no_python(data, command):
    error = start(data).answer(command)["error"]
    assert not re.search(r"=|net\.|--|_decay|_size|_gate", error)


def test_the_worked_solution_after_an_edit_has_the_edit_and_says_so():
    session = start(Network([2, 2, 1], seed=0), XOR_X, XOR_Y)
    do(session, "step", unit="sample")
    position = do(session, "set", part="h1_0", field="threshold", value="7.25")["position"]
    assert "7.25" in fetch(session, "markdown").decode()
    reply = session.answer({"do": "download", "kind": "latex"})
    assert ("after your edit" in reply["notice"], reply["frame"]["position"]) == (True, position)


def test_the_code_has_the_edits_that_were_made_in_a_cell():
    session = start("xor", dropout=0.2)
    net = session.stepper.net
    do(session, "step", unit="layer")
    net["a", "h1_0"].weight, net.rate = 2.5, 0.1
    do(session, "step", unit="epoch")
    do(session, "set", field="momentum", value="0.1")
    net.add_neuron("extra")
    net.connect_all([("a", "extra", None), ("extra", "xor", None)])
    net.remove_neuron("h1_1")
    do(session, "step", unit="epoch")
    assert bits(ran(session)) == bits(net)


def test_the_code_says_where_its_table_must_lie():
    session = start("xor")
    do(session, "open", b"a,b\n1,2.5\n2,3\n4,1\n", name="mine.csv")
    assert "'mine.csv'. A file that is named without its" in fetch(session, "code").decode()


def test_a_model_of_the_page_learns_on_with_the_same_rows_held_out():
    session = start("moons")
    model = Model(Network.copy(session.stepper.net))
    assert np.array_equal(prepare(model).X, session.stepper.X)
    do(session, "restart", inputs=["x²", "y"], noise=0.2)
    X = session.stepper.X
    do(session, "open", fetch(session, "model"), name="model.json")
    assert np.array_equal(session.stepper.X, X)


@pytest.mark.parametrize("name", ["circles", "moons", "spirals", "quadrants", "blobs"])
def test_a_demo_stays_learned(name):
    experiment = Experiment.at({"data": name})
    net, X, Y = experiment.net, experiment.stepper.X, experiment.stepper.Y
    task = experiment.task(X, Y)
    for _ in range(10):
        net.fit(X, Y, 100)
        assert task.score(task.answers(X)).value >= 0.97


def test_a_link_to_a_saved_model_never_opens_a_new_network_in_its_place():
    content = table("moons").to_csv(index=False).encode()
    model = Model.train(table("moons"), hidden=2, epochs=1)
    session, other = start("xor"), start("xor")
    for each in session, other:
        do(each, "open", content, name="t.csv")
    link = do(session, "open", dumps(model).encode(), name="m.json")["address"].encode()
    assert "needs the model m.json" in other.answer({"do": "follow"}, link)["error"]
    do(session, "restart", data="or")
    do(session, "follow", link)
    assert bits(session.stepper.net) == bits(model.net)


def test_options_from_python_are_in_the_link_or_there_is_no_link():
    session = start("xor", schedule={3: 0.5}, init=(-1, 1), hidden=2)
    link = do(session, "step", unit="epoch")["address"]
    assert bits(start(f"#{link}").stepper.net) == bits(session.stepper.net)
    assert do(start("xor", gate=Sigmoid()), "look")["address"] == ""


def test_what_the_lines_show_comes_with_a_link_and_outlasts_a_new_start():
    session = start("#data=xor&show=gradients")
    assert do(session, "restart", data="and")["scene"]["show"] == "gradients"
    assert do(session, "show", what="weights")["address"] == "data=and"
    assert do(session, "restart")["scene"]["show"] == "weights"


def test_one_input_needs_no_list():
    assert [n.name for n in start("iris", inputs="sepal_width").stepper.net.inputs] == [
        "sepal_width"
    ]


def test_a_new_start_keeps_the_users_own_optimizer():
    class Plain(Optimizer):
        def move(self, gradient, last_move, memory, settings):
            return -settings.rate * gradient

    session = start("xor", optimizer=Plain())
    do(session, "set", field="batch_size", value="2")
    values = do(session, "restart")["setup"]["values"]
    assert (values["optimizer"], values["batch_size"]) == ("Plain", "2")


def test_a_saved_model_starts_over_with_its_rows_still_in_order(tmp_path):
    (model := tmp_path / "m.json").write_text(dumps(Model.train("xor", epochs=1)))
    session = start(model, shuffle=False)
    do(session, "restart")
    assert [session.stepper.step_sample().row for _ in range(8)] == [0, 1, 2, 3] * 2


def test_the_code_has_the_notation_that_the_page_has_now():
    session = start("xor", notation="bias")
    do(session, "set", field="notation", value="threshold")
    assert ran(session).notation == "threshold"
