"""Each format is read back by a program that people really use on it."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image

from synnet import Model, Network, Stepper, SynnetError
from synnet.exporting import export
from tests.diagram.specimens import AWKWARD, awkward
from tests.helpers import dags, random_dag, random_data
from tests.programs import need, need_latex

SVG = "{http://www.w3.org/2000/svg}"
NODE_MODULES = Path(__file__).parents[2] / ".ci" / "node_modules"


def run(*command, cwd=None):
    done = subprocess.run(command, capture_output=True, cwd=cwd, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def edges(net):
    return {(synapse.source.name, synapse.dest.name) for synapse in net.synapses}


def pdf_lines(path):
    return run("pdftotext", "-raw", path, "-").splitlines()


def test_svg_keeps_names_as_text_with_a_title_and_a_description(tmp_path):
    export(awkward(), tmp_path / "n.svg")
    root = ElementTree.parse(tmp_path / "n.svg").getroot()
    assert {*AWKWARD} <= {text.text for text in root.iter(f"{SVG}text")}
    assert root[0].tag == f"{SVG}title"
    assert root[0].text == "Neural network, 3-2-3"
    assert AWKWARD[1] in root.find(f"{SVG}desc").text


def test_control_characters_are_spelled_out_in_pictures_and_refused_by_xml_graphs(tmp_path):
    net = Network([2, 1], inputs=["two\nlines", "bell\a"])
    export(net, tmp_path / "n.svg")
    found = {text.text for text in ElementTree.parse(tmp_path / "n.svg").iter(f"{SVG}text")}
    assert {"two\\nlines", "bell\\x07"} <= found
    with pytest.raises(SynnetError, match="control character"):
        export(net, tmp_path / "n.graphml")


@pytest.mark.parametrize(("theme", "paper"), [("light", (255,) * 3), ("dark", (20, 24, 31))])
def test_png_has_the_themes_paper_and_the_size_asked_for(tmp_path, theme, paper):
    images = []
    for dpi in 50, 100:
        export(Network([2, 1]), tmp_path / "n.png", theme=theme, dpi=dpi)
        with Image.open(tmp_path / "n.png") as image:
            images.append(image.convert("RGB"))
    assert images[0].getpixel((2, 2)) == paper
    assert images[1].width == pytest.approx(2 * images[0].width, abs=2)


def test_pdf_keeps_names_as_text(tmp_path):
    need("pdftotext", "-v")
    export(awkward(), tmp_path / "n.pdf")
    text = "\n".join(pdf_lines(tmp_path / "n.pdf"))
    assert [name for name in AWKWARD if name not in text] == []


def test_pdflatex_sets_the_tikz_on_one_page_with_every_name(tmp_path):
    need_latex(cyrillic=True)
    net = awkward()
    net.synapses[0].frozen = net.outputs[0].threshold_frozen = net[AWKWARD[3]].dropped = True
    export(net, tmp_path / "n.tex")
    log = run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "n.tex", cwd=tmp_path)
    assert "(1 page" in log
    assert "Warning" not in log
    text = "\n".join(pdf_lines(tmp_path / "n.pdf"))
    for name in AWKWARD:  # a bitmap Cyrillic font reports its own codes, which are Windows-1251's
        assert name in text or name.encode("cp1251").decode("latin-1") in text


def test_tikz_without_cyrillic_needs_no_cyrillic_package(tmp_path):
    need_latex()
    export(Network([2, 1]), tmp_path / "n.tex", theme="greyscale")
    log = run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "n.tex", cwd=tmp_path)
    assert "t2aenc" not in log


def test_dot_draws_every_name_and_holds_every_weight(tmp_path):
    need("dot", "-Tjson")
    net = awkward()
    export(net, tmp_path / "n.dot")
    graph = json.loads(run("dot", "-Tjson", tmp_path / "n.dot"))
    names = {
        node["_gvid"]: next(step["text"] for step in node["_ldraw_"] if step["op"] == "T")
        for node in graph["objects"]
        if "threshold" in node
    }
    weights = {(names[e["tail"]], names[e["head"]]): float(e["value"]) for e in graph["edges"]}
    assert weights == {ends: net[ends].weight for ends in edges(net)}


def test_mermaid_draws_every_name_and_edge(tmp_path):
    mermaid = NODE_MODULES / ".bin" / "mermaid"
    need("node", mermaid, "--version", what="Mermaid: run npm install in .ci")
    net = awkward()
    net.synapses[0].frozen = net[AWKWARD[3]].dropped = True
    export(net, tmp_path / "n.mmd")
    svg = run("node", mermaid, "render", tmp_path / "n.mmd", "--format", "svg")
    root = ElementTree.fromstring(svg)
    parts = {part.get("data-id"): part for part in root.iter() if part.get("data-id")}
    ids = {neuron.name: f"n{i}" for i, neuron in enumerate(net.neurons)}
    for name, node in ids.items():
        shown = " ".join(parts[node].itertext()).replace("\N{WORD JOINER}", "")
        assert shown.partition(" sigmoid θ")[0] == name
    drawn = {key for key in parts if key.startswith("L_")}
    assert drawn == {f"L_{ids[source]}_{ids[dest]}_0" for source, dest in edges(net)}


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_networkx_reads_the_names_and_rebuilds_the_network(tmp_path, suffix, read):
    for net in awkward(), random_dag(2):
        export(net, tmp_path / f"n.{suffix}")
        graph = read(tmp_path / f"n.{suffix}")
        assert ({*graph}, {*graph.edges}) == ({*net.names}, edges(net))
        X, _ = random_data(net)
        assert np.array_equal(Network.from_networkx(graph).predict(X), net.predict(X))


@settings(max_examples=15)
@given(net=dags())
def test_a_graphml_round_trip_predicts_the_same_bits(tmp_path, net):
    export(net, tmp_path / "n.graphml")
    twin = Network.from_networkx(nx.read_graphml(tmp_path / "n.graphml"))
    X, _ = random_data(net)
    assert twin.predict(X).tobytes() == net.predict(X).tobytes()


@pytest.mark.parametrize(
    ("suffix", "edge"),
    [("dot", " -> "), ("mmd", " --> "), ("graphml", "<edge "), ("gexf", "<edge ")],
)
def test_graph_formats_never_fold(tmp_path, suffix, edge):
    export(Network([30, 25, 1]), tmp_path / f"n.{suffix}")
    assert (tmp_path / f"n.{suffix}").read_text("utf-8").count(edge) == 30 * 25 + 25


@pytest.mark.parametrize(("table", "scaled"), [("iris", True), ("xor", False)])
def test_a_picture_says_when_a_tables_inputs_are_scaled(tmp_path, table, scaled):
    export(Model.train(table, epochs=0), tmp_path / "n.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "n.svg").iter(f"{SVG}text")]
    assert ("The inputs are scaled, not in the table's units." in texts) == scaled


def test_the_legend_of_huge_weights_stays_short(tmp_path):
    export(Network([1, 1], init=(1.4e12, 1.4e12)), tmp_path / "n.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "n.svg").iter(f"{SVG}text")]
    assert "−1.5e+12" in texts


@pytest.mark.parametrize("suffix", ["png", "pdf", "gif"])
def test_characters_that_no_font_has_give_one_clear_warning(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("synnet.diagram.paint.canvas.EAST_ASIAN", ())
    stepper = Stepper(Network([2, 1], inputs=["面积", "房间"]), [[0, 1]], [1])
    for _ in range(2):  # a later export warns too
        with pytest.warns(UserWarning, match="such as 面.*svg.*Noto Sans CJK") as caught:
            export(stepper, tmp_path / f"n.{suffix}", dpi=30)
        assert len(caught) == 1
