import numpy as np
import pytest

import synnet
from synnet import Network, SynnetError
from synnet.data import Model, prepare, table
from tests.helpers import XOR_X, XOR_Y, bits

IRIS = table("iris").to_csv(index=False).encode()


def test_a_table_gives_an_untrained_network_that_is_small_enough_to_read():
    setup = prepare("spirals", rate=None)
    assert [len(layer) for layer in setup.net.layers] == [2, 8, 1]
    assert (setup.X.shape, setup.Y.shape) == ((400, 2), (400, 1))
    assert len(prepare("spirals", hidden=20).net.layers[1]) == 20


def test_uploaded_bytes_open_as_their_file_does():
    upload, built_in = prepare(IRIS, name="flowers.csv"), prepare("iris")
    assert bits(upload.net) == bits(built_in.net)
    assert np.array_equal(upload.X, built_in.X)
    with pytest.raises(SynnetError, match=r"flowers\.csv is empty"):
        prepare(b"", name="flowers.csv")


def test_a_saved_model_finds_its_built_in_rows_and_their_split_again(tmp_path):
    model, path = Model.train("iris", epochs=1, seed=3), tmp_path / "model"
    synnet.save(model, path)
    marked = path.read_text().encode("utf-8-sig")  # as Notepad saves it
    for source, name in (path, None), (path.read_bytes(), None), (marked, "m.JSON"):
        setup = prepare(source, name=name)
        assert bits(setup.net) == bits(model.net)
        assert np.array_equal(setup.X, prepare("iris", seed=3).X)


def test_a_saved_model_of_a_users_table_asks_for_it():
    model = Model.train(IRIS, epochs=1)
    with pytest.raises(SynnetError, match="give its table"):
        prepare(model)
    assert prepare(model, IRIS, rate=0.25).net.rate == 0.25
    with pytest.raises(SynnetError, match="has its own hidden"):
        prepare(model, IRIS, hidden=3)
    with pytest.raises(SynnetError, match="give one table"):
        prepare("iris", IRIS)


def test_a_refused_setting_leaves_a_saved_models_other_settings_alone():
    model = Model.train(IRIS, epochs=1, rate=0.01)
    with pytest.raises(SynnetError, match="does not use momentum"):
        prepare(model, IRIS, rate=0.25, momentum=0.5)
    assert model.net.rate == 0.01


def test_a_plain_network_takes_a_tables_numbers_as_they_are():
    setup = prepare(Network([2, 2, 1]), "xor")
    assert (setup.X.tolist(), setup.Y.tolist()) == (XOR_X, XOR_Y)
