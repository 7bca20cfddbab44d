import json

import pytest
import torch

import workings
from workings import InputError
from workings.data.rows import Row
from workings.models import SOLVERS
from workings.models.testbed.cells import Encoded, Encoder, register
from workings.models.testbed.composed import Composed
from workings.program import infix
from workings.text import read
from workings.training.config import make_config
from workings.training.loop import train
from workings.training.run_folder import RunFolder

COMPOSED = [name for name in SOLVERS if name not in ("pointer", "llama", "composed", "mwp-bert", "mathen-lstm")]
cuda = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"))


def fits(config, folder):
    train(config, folder / "run")
    moved = (folder / "run").rename(folder / "moved")
    lines = [json.loads(line) for line in (moved / "predictions.jsonl").read_text().splitlines()]
    assert [line["id"] for line in lines if not line["answer_right"]] == [] and len(lines) == 8
    solution = workings.solve(
        "Bo has 90 pens and loses 26. How many pens are left?", guess=True, model=workings.load(moved)
    )
    assert [answer.value for answer in solution.answers] == [64]


@pytest.mark.parametrize("device", ["cpu", cuda])
@pytest.mark.parametrize("solver", COMPOSED)
def test_every_solver_fits_a_small_set_and_solves_new_text(solver, device, tiny, tmp_path):
    fits(tiny(solver, device=device), tmp_path)


def test_a_language_model_fits_it_too(tiny_llama, small_set, tmp_path):
    settings = {"language_model": str(tiny_llama), "epochs": 120, "validate_every": 120, "pretrained_rate": 0.01}
    fits(
        make_config({"solver": "llama", "data": str(small_set), "device": "cpu", "precision": "fp32"} | settings),
        tmp_path,
    )


ENCODERS = [{"encoder": name} for name in ("gru", "lstm", "transformer", "convolution", "bert")]
ENCODERS += [
    {"graph_layer": "gcn", "graphs": ["quantity_cell", "comparison", "word_order"]},
    {"graph_layer": "sage", "graphs": ["dependency", "constituency"], "encoder": "bert"},
    {"graph_layer": "gat", "graphs": ["constituency"], "encoder": "transformer"},
    {"graph_layer": "mixed", "graphs": ["comparison", "constituency"]},
    {"relations": True, "formulas": True, "theorem_graph": True},
]


@pytest.mark.parametrize(
    "decoder", ["depth_first", "breadth_first", "formula_tree", "lstm", "gru", "convolution", "transformer"]
)
@pytest.mark.parametrize("encoder", ENCODERS, ids=lambda encoder: "-".join(map(str, encoder.values())))
def test_any_encoder_works_with_any_decoder_whatever_else_is_in_the_batch(encoder, decoder, build, rows):
    network, examples = build(decoder=decoder, beam=2, **encoder)
    optimiser = torch.optim.Adam(network.parameters(), 0.005)
    losses = []
    for _ in range(6):
        optimiser.zero_grad()
        losses.append(network.loss(examples))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]

    problems = [read(row.text) for row in rows[1:7:2]]
    together, (alone,) = network.eval().propose(problems), network.propose(problems[:1])
    assert [one.program for one in together[0].candidates] == [one.program for one in alone.candidates]
    assert [one.probability for one in together[0].candidates] == pytest.approx(
        [one.probability for one in alone.candidates], rel=1e-3
    )
    weights = torch.tensor(
        [len(one.target) + (decoder not in ("depth_first", "breadth_first", "formula_tree")) for one in examples]
    )
    apart = torch.stack([network.loss([example]) for example in examples]) @ (weights / weights.sum())
    assert network.loss(examples).item() == pytest.approx(apart.item(), rel=1e-4)


@pytest.mark.parametrize("solver", [*COMPOSED, "mwp-bert"])
def test_bf16_gives_nearly_the_same_loss(solver, build):
    network, examples = build(solver)
    losses = []
    for enabled in (False, True):
        torch.manual_seed(0)
        with torch.autocast("cpu", torch.bfloat16, enabled=enabled):
            losses.append(network.loss(examples))
    losses[1].backward()
    assert losses[1].item() == pytest.approx(losses[0].item(), rel=0.05)


def test_pretraining_has_eight_objectives_and_hands_its_encoder_on(tiny, build, rows, tmp_path):
    network, examples = build("mwp-bert")
    (member,), batch = network.members, network._batch(examples)
    assert len(member.losses["pretraining"].objectives(batch, member.encode(batch), member)) == 8

    train(tiny("mwp-bert", epochs=2), tmp_path / "first")
    start = RunFolder(tmp_path / "first").network("cpu")
    following = Composed.create(tiny("bert2tree").model, rows, start)
    before, after, fresh = (
        one.members[0].encoder.bert.get_input_embeddings().weight for one in (start, following, network)
    )
    assert torch.equal(before, after) and not torch.equal(after, fresh)


def test_dns_gives_slots_only_to_significant_numbers_and_borrows_a_template_where_that_helps(build, rows):
    network, examples = build("dns")
    assert examples[2].slots == [1, 2]
    problem = read(rows[3].text.replace("75", "89"))
    network.eval().tune(rows)
    assert float(network.retrieval.threshold) <= 1
    assert infix(network.propose([problem])[0].candidates[0].program) == "(n1 - n2) / n3"


def test_an_encoder_for_another_language_is_an_error(tiny):
    with pytest.raises(InputError, match="does not read the data's language"):
        Composed.create(tiny("bert2tree").model, [Row("1", "每盒有12支铅笔，15盒一共有多少支？", "12*15", (180,))])


def test_word_vectors_start_the_embedding(build, tmp_path):
    (tmp_path / "vectors.txt").write_text("2 2\napples 0.5 -1\nzebra 1 1\n")
    network, _ = build(word_vectors=str(tmp_path / "vectors.txt"), embedding=2)
    assert network.members[0].encoder.embedding.weight[network.vocabulary.encode(["apples"])].tolist() == [[0.5, -1]]
    with pytest.raises(InputError, match="embedding=2"):
        build(word_vectors=str(tmp_path / "vectors.txt"))


def test_a_toml_file_composes_a_solver_with_a_cell_from_outside(tiny, tmp_path):
    @register("bag")
    class Bag(Encoder):
        def __init__(self, settings, vocabulary):
            super().__init__(settings, vocabulary)
            self.words = torch.nn.Embedding(len(vocabulary.words), settings.hidden)

        def forward(self, batch):
            states = self.words(batch.words) * batch.mask[..., None] * self.settings.options["scale"]
            return Encoded(states, batch.mask, states.sum(1))

    (tmp_path / "mine.toml").write_text('base = "gts"\nencoder = "bag"\ndecoder = "lstm"\noptions = { scale = 0.2 }\n')
    fits(tiny(str(tmp_path / "mine.toml")), tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"encoder": "os:system"}, "None of the encoders is called"),
        ({"graphs": ["comparison"]}, "go together"),
        ({"preset": "tiny"}, "no preset"),
        ({"members": [{}, {"decoder": "lstm"}]}, "same order"),
        ({"members": [{"beam": 1}]}, "cannot differ in beam"),
        ({"losses": {"alignment": 1}, "decoder": "lstm"}, "needs the subtrees"),
    ],
)
def test_settings_that_do_not_fit_are_named(changes, message, build):
    with pytest.raises(InputError, match=message):
        build(**changes)


def test_published_settings_are_the_defaults_and_the_laptop_preset_shrinks_them():
    sau, small = (
        make_config({"solver": "sau", "data": "d"} | more) for more in ({}, {"preset": "laptop", "hidden": 64})
    )
    assert (sau.epochs, sau.batch_size, sau.halve_every, sau.model.hidden, sau.model.losses) == (
        80,
        32,
        20,
        512,
        {"alignment": 0.01},
    )
    assert (small.epochs, small.model.hidden, small.model.embedding) == (20, 64, 64)
    for solver in SOLVERS:
        assert make_config({"solver": solver, "data": "d", "preset": "laptop"}).epochs <= 20
