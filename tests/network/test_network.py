def test_a_network_of_built_in_parts_is_known_to_be_stock():
    # Otherwise all would stay right, but every step would copy the whole network three times.
    net = Network([2, 2, 2], output_gate="softmax", optimizer="adam")
    assert net.plan().is_stock
    assert not Network([2, 1], neuron_type=type("Mine", (Neuron,), {})).plan().is_stock
