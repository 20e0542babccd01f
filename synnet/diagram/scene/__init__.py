"""The scene of a network, a model or a stepper. Every picture is drawn from one."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self, cast

from numpy.typing import ArrayLike

from synnet.diagram.palette import THEMES
from synnet.diagram.scene.captions import caption
from synnet.diagram.scene.drawing import Drawing
from synnet.diagram.scene.frames import Frame, frame_of
from synnet.diagram.scene.image_look import ImagePainter, filter_synapses
from synnet.diagram.scene.look import Moment, look_of
from synnet.diagram.scene.reading import BARE, VIEWS, Reading
from synnet.diagram.scene.schema import Scene
from synnet.diagram.scene.style import CENTIMETRE, Style
from synnet.diagram.scene.unrolled import mark_time, times_to_draw
from synnet.diagram.text import counted, printable
from synnet.engine.state import looking
from synnet.errors import InvalidValueError, choice, number, whole
from synnet.network import Network, network_of
from synnet.network.rows import encode_row
from synnet.network.samples import read_inputs
from synnet.network.unrolling import Unrolled

DIRECTIONS = {"right": 1 + 0j, "down": 1j, "up": -1j}
MOST_DIGITS = 8
FEW_STEPS, MOST_STEPS = 3, 100  # to unroll with no sequence to go by, and at most


def is_stepper(thing: Any) -> bool:
    return hasattr(thing, "step_sample")  # importing the class would slow every plain diagram


def _moment(stepper: Any, digits: int | None) -> Moment | None:
    """Return the latest step, unless there is none or its neuron has since been removed."""
    event = stepper.event
    if event is None or event.neuron not in stepper.net:
        return None
    working = stepper.explain(digits=digits or 3, terms=4)
    return Moment(event.neuron, event.phase, caption(working))


class _Subject(NamedTuple):
    own: Network
    net: Network  # the one that is drawn: `own`, or its unrolled form
    moment: Moment | None = None
    stepping: bool = False
    of_a_sample: bool = True  # false if the neurons' outputs and errors are of no known sample
    steps: int | None = None  # of the sequence under way
    time: int | None = None  # of the acting neuron


@dataclass
class Scenery:
    """The options of `draw`. It makes scene after scene, and lays out again only when it must.

    So `scene["layout"] is earlier["layout"]` tells a live view that only the look has changed.
    """

    show: str = "weights"
    x: ArrayLike | None = None
    focus: str | None = None
    direction: str = "right"
    theme: str = "light"
    max_neurons: int | None = None
    limit: float | None = None
    digits: int | None = None
    every_weight: bool = False
    legend: bool = True
    width: float | None = None  # in centimetres
    images: bool | None = None
    unroll: int | bool | None = None

    outline = False  # True skips the spots and the images' colours, which the page makes itself

    def __post_init__(self) -> None:
        if self.digits is not None and whole("digits", self.digits, 1) > MOST_DIGITS:
            raise InvalidValueError(f"a diagram has room for {MOST_DIGITS} digits at most")
        if self.width is not None:
            self.width = number("width, in centimetres,", self.width, 5, below=200)
        if self.show == "gradients" and self.x is not None:
            raise InvalidValueError(
                "gradients need a target, which x does not give; train on the sample, then draw"
            )
        if self.show == BARE and self.every_weight:
            raise InvalidValueError(f'show="{BARE}" has no numbers, so leave out every_weight')
        if self.max_neurons is not None:
            self.max_neurons = whole("max_neurons", self.max_neurons, 2)
        counts_steps = not isinstance(self.unroll, bool | None)
        if counts_steps and whole("unroll", self.unroll, 1) > MOST_STEPS:
            raise InvalidValueError(f"a diagram has room for {MOST_STEPS} time steps at most")
        if not isinstance(self.images, bool | None):
            raise InvalidValueError(f"images must be True or False, not {self.images!r:.60}")
        if self.unroll and self.images:
            raise InvalidValueError("an unrolled picture has no images; give one or the other")
        for name, wanted in ("unroll", self.unroll), ("images", self.images):
            if wanted and (other := self._plain_option(but="focus" if name == "images" else "")):
                raise InvalidValueError(f"{other} is for the plain picture, so leave out {name}")
        self._key: object = None
        self._frame: Frame | None = None

    @classmethod
    def checked(cls, options: dict[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        for name in options:
            if name not in known:
                raise InvalidValueError(
                    f"unknown option {name!r}; a diagram takes {', '.join(known)}"
                )
        return cls(**options)

    def of(self, thing: Any) -> Scene:
        net = network_of(thing)
        if self.x is None:
            stepping = is_stepper(thing) and self.show != BARE
            return self.at(thing, _moment(thing, self.digits) if stepping else None, stepping)
        if net.recurrent and self._unrolls(net, sequence=True):
            samples = read_inputs(net, net, [self.x])
            plan = cast(Unrolled, net.plan(samples.steps))
            plan.fire(samples.X[0])
            return self._scene(_Subject(net, plan.net))
        with looking(net.plan()):
            net.feed_forward(self.x if net.recurrent else encode_row(thing, self.x))
            return self._scene(_Subject(net, net))

    def at(self, thing: Any, moment: Moment | None, stepping: bool = True) -> Scene:
        """Return the scene in which that neuron acts, or none does.

        To see the time steps of a recurrent network, give the stepper that runs it.
        """
        net = network_of(thing)
        subject = _Subject(net, net, moment, stepping)
        if not net.recurrent:
            return self._scene(subject)
        if not self._unrolls(net, sequence=is_stepper(thing)):
            # Between samples, the neurons may hold a time step that is past a sequence's end.
            known = bool(moment and moment.phase != "update")
            return self._scene(subject._replace(of_a_sample=known))
        if not is_stepper(thing):
            plan = cast(Unrolled, net.plan(FEW_STEPS if self.unroll is True else self.unroll))
            return self._scene(_Subject(net, plan.net, None, stepping, of_a_sample=False))
        event = thing.event
        steps, time = len(thing.X[event.row if event else 0]), event and event.time
        return self._scene(
            _Subject(net, thing.unrolled, moment, stepping, bool(event), steps, time)
        )

    def _unrolls(self, net: Network, sequence: bool) -> bool:
        if self.unroll is None:  # of an image, too few of the inputs would show
            return sequence and not self._plain_option() and not net.layers[0].shape
        return bool(self.unroll)

    def _plain_option(self, but: str = "") -> str:
        """Return the name of an option that was given, and that only the plain picture has."""
        given = {
            "direction": self.direction != "right",
            "every_weight": self.every_weight,
            "focus": self.focus is not None,
        }
        return next((name for name in given if given[name] and name != but), "")

    def _scene(self, subject: _Subject) -> Scene:
        net, moment, frame = subject.net, subject.moment, self._framed(subject)
        reading = self._reading(subject, frame)
        look = look_of(
            net, frame.layout, reading, theme=self.theme, limit=self.limit, legend=self.legend,
            every_weight=self.every_weight, filters=filter_synapses(frame.sheet),
        )  # fmt: skip
        look["caption"] = moment.caption if moment else ""
        drawing = Drawing(THEMES[self.theme], 0, look["images"], look["shapes"], look["words"])
        if frame.sheet and not self.outline:
            limit = look["synapse_scale"]["limit"] if look["synapse_scale"] else 1
            lit = moment.neuron if moment else self.focus
            ImagePainter(
                replace(drawing, origin=frame.sheet.origin), frame.sheet, reading, limit
            ).paint(net[lit] if lit else None)
        if moment and subject.time is not None:
            mark_time(drawing, frame.layout, subject.time, moment.phase)
        return Scene(layout=frame.layout, look=look)

    def _reading(self, subject: _Subject, frame: Frame) -> Reading:
        own, net, moment, stepping, of_a_sample, steps, time = subject
        if self.show == "outputs" and net.recurrent:
            raise InvalidValueError(
                "a loop carries another number at each time step, so outputs are shown only in the "
                "unrolled picture, of a stepper or of a sequence x"
            )
        if self.show in ("outputs", "errors") and not (of_a_sample or stepping):
            raise InvalidValueError(
                f"a recurrent network has {self.show} for each time step; draw a stepper"
            )
        if frame.over and net is not own:
            order = frame.over.firing_order(steps := steps or frame.over.steps)
            times = range(steps) if time is None else [time]
            acting = [frame.over.copies[moment.neuron, each] for each in times] if moment else []
        else:
            order, acting = net.neurons, [net[moment.neuron]] if moment else []
        return Reading(
            order,
            choice("thing to show", self.show, VIEWS),
            own.notation,
            batched=own.settings.batched or own.recurrent or bool(own.sharing),
            digits=self.digits,
            phase=moment.phase if moment else "",
            acting=acting,
            classes=len(own.outputs),
            of_a_sample=of_a_sample,
            delays=net.recurrent,
            fired=self.x is not None,
        )

    def _framed(self, subject: _Subject) -> Frame:
        """Return the latest frame, if it still fits."""
        own, net, moment, stepping, _, steps, time = subject
        style = Style(
            flow=choice("direction", self.direction, DIRECTIONS),
            stepping=stepping,
            digits=self.digits,
            every_weight=self.every_weight,
            bare=self.show == BARE,
            width=self.width and self.width * CENTIMETRE,
            focus=self.focus,
            max_neurons=self.max_neurons,
            images=False if self._plain_option(but="focus") else self.images,
            unroll=False if self._plain_option() else self.unroll,
            outline=self.outline,
            steps=steps,
            times=times_to_draw(steps, self.unroll, time) if steps else None,
        )
        traits = [(neuron.name, neuron.gate.name, neuron.dropout) for neuron in net.neurons]
        # The key holds the columns themselves too, so that their id cannot be used again.
        key, acting = (
            (id(net.columns), net.columns, traits, style, self.unroll is True),
            moment and moment.neuron,
        )
        if not (self._frame and key == self._key and (not acting or acting in self._frame.names)):
            self._frame, self._key = frame_of(net, style, acting or None), key
            if own.metadata and self.show != BARE:
                from synnet.stepping.explain.solution import scaling_note  # slow to import

                layout = self._frame.layout
                layout["note"] = f"{layout['note']} {scaling_note(own)}".strip()
        return self._frame


def scene(thing: Any, **options: Any) -> Scene:
    """Return the picture as plain data. `draw` describes the options."""
    return Scenery.checked(options).of(thing)


def describe(scene: Scene) -> str:
    """Say in words what a picture shows, for those who cannot see it."""
    layout, look = scene["layout"], scene["look"]
    neurons, synapses = layout["neurons"], layout["synapses"]
    parts = [f"{counted(len(neurons), 'neuron')} and {counted(len(synapses), 'synapse')}."]
    if maps := layout["maps"]:
        cells = counted(sum(len(each["names"]) for each in maps), "neuron")
        images = f"{counted(len(maps), 'image')} of {cells} in all"
        parts = [f"{images}, and then", *parts] if neurons else [f"{images}."]
    for role in "input", "output":
        if names := [neuron["name"] for neuron in neurons if neuron["role"] == role]:
            parts.append(f"{role.title()}s: {', '.join(names)}.")
    signs = ("solid", "dashed") if look["theme"] == "greyscale" else ("blue", "orange")
    if synapses and (scale := look["synapse_scale"]):
        parts.append(
            f"Each line shows its {scale['title']}: {signs[0]} above zero, "
            f"{signs[1]} below, and wider for more."
        )
    parts += [layout["note"], *look["caption"].splitlines()]
    return printable(" ".join(filter(None, parts)))
