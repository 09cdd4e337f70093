"""The jobs that make a result: one call of the engine for each of the page's tools."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from afs.playground import wording
from afs.playground.job import Job, Workspace
from afs.playground.outputs import FaceNote, File, Output, saved, stem
from afs.playground.reading import ChosenFace, Reading
from afs.sdk.inputs import FaceLike, Pick
from afs.sdk.reports import Report
from afs.sdk.video import Person
from afs_models.arithmetic import Move
from afs_models.methods import Method, Mode

Who: TypeAlias = int | Literal["all"] | None  # a face in the still, everyone, or the person who is seen most
DONE = {"swapped": "Replaced", "hidden": "Hidden", "kept": "Kept"}


@dataclass(frozen=True)
class Swap(Job[Output]):
    target: Reading
    pairs: tuple[tuple[ChosenFace, int], ...]  # a source, and the face that it goes on
    strength: float
    method: Method

    def run(self, work: Workspace) -> Output:
        pairs = [(source.latent(work.engine), self.target.faces[face]) for source, face in self.pairs]
        result = work.engine.swap_many(
            pairs, self.target.photo, strength=self.strength, method=self.method, format=self.target.format
        )
        name = _swap_name(self) + ("-hires" if self.method == "hires" else "")
        notes = [
            FaceNote(face.index, face.box, wording.likeness(face.likeness, source.reading.name))
            for (source, _), face in zip(self.pairs, result.faces, strict=True)
        ]
        meaning = wording.LIKENESS + (" It is that of the full swap." if self.strength < 1 else "")
        return Output([saved(result, work.folder, name)], meaning, self.target, notes)


@dataclass(frozen=True)
class SwapVideo(Job[Output]):
    on_request = True
    target: Reading
    pairs: tuple[tuple[ChosenFace, Who], ...]
    strength: float

    def run(self, work: Workspace) -> Output:
        pairs: list[tuple[FaceLike, Person]] = [
            (source.latent(work.engine), self.target.pick(who) if isinstance(who, int) else who)
            for source, who in self.pairs
        ]
        video, file = _video_files(self.target, work, _swap_name(self))
        result = work.engine.swap_video(
            pairs, video, file.path, strength=self.strength, progress=work.progress
        )
        return Output([file], wording.video_summary(result, "not swapped"), self.target)


@dataclass(frozen=True)
class Edit(Job[Output]):
    face: ChosenFace
    moves: tuple[tuple[str, float], ...]

    def run(self, work: Workspace) -> Output:
        photo = self.face.reading
        result = work.engine.edit(photo.pick(self.face.index), dict(self.moves), format=photo.format)
        name = "-".join([stem(photo), *(f"{name}{amount:+g}" for name, amount in self.moves)])
        notes = [FaceNote(f.index, f.box, wording.likeness(f.likeness, "the original")) for f in result.faces]
        return Output([saved(result, work.folder, name)], wording.LIKENESS, photo, notes)


@dataclass(frozen=True)
class Anonymise(Job[Output]):
    target: Reading
    mode: Mode
    kept: frozenset[int]
    threshold: float

    @property
    def name(self) -> str:
        return f"{stem(self.target)}-anonymised-{self.mode}"

    @property
    def keep(self) -> list[Pick]:
        return [self.target.pick(face) for face in sorted(self.kept)]

    def run(self, work: Workspace) -> Output:
        result = work.engine.anonymize(
            self.target.photo,
            mode=self.mode,
            keep=self.keep,
            threshold=self.threshold,
            format=self.target.format,
        )
        file, report = saved(result, work.folder, self.name), Report()
        report.add(self.target.name, result, file.name)
        notes = [
            FaceNote(f.index, f.box, DONE[f.action] + (f.reason and f", as it is {wording.reason(f.reason)}"))
            for f in result.report
        ]
        return Output([file], wording.WHAT_REMAINS, self.target, notes, self._saved(report, work))

    def _saved(self, report: Report, work: Workspace) -> list[File]:
        files = [
            File(work.folder / f"report{suffix}", f"{self.name}-report{suffix}", label)
            for suffix, label in ((".html", "Report"), (".json", "Report as JSON"))
        ]
        for file in files:
            report.save(file.path)
        return files


class AnonymiseVideo(Anonymise):
    on_request = True

    def run(self, work: Workspace) -> Output:
        (video, file), report = _video_files(self.target, work, self.name), Report()
        result = work.engine.anonymize_video(
            video, file.path, mode=self.mode, keep=self.keep, threshold=self.threshold, progress=work.progress
        )
        facts = {"frames": result.frames, "not_swapped": result.not_swapped}
        report.add_written(self.target.name, file.name, facts, None)
        meaning = f"{wording.video_summary(result, 'hidden')} {wording.WHAT_REMAINS}"
        return Output([file], meaning, self.target, reports=self._saved(report, work))


@dataclass(frozen=True)
class Mix(Job[Output]):
    source: ChosenFace
    target: ChosenFace
    identity: float
    style: float
    moves: tuple[Move, ...]

    def run(self, work: Workspace) -> Output:
        a, b = self.source.latent(work.engine), self.target.latent(work.engine)
        identities, styles = ([(a, 1 - share), (b, share)] for share in (self.identity, self.style))
        result = work.engine.mix(identities, styles, format="jpeg")
        name = f"{stem(self.source.reading)}-mixed-with-{stem(self.target.reading)}"
        name += f"-identity-{self.identity:g}-style-{self.style:g}"
        if self.moves:
            result, name = work.engine.edit(result.latent, self.moves, format="jpeg"), f"{name}-edited"
        return Output(
            [saved(result, work.folder, name)], "The generator's whole frame, pasted into no photo."
        )


@dataclass(frozen=True)
class Decompose(Job[Output]):
    face: ChosenFace

    def run(self, work: Workspace) -> Output:
        parts = work.engine.decompose(self.face.latent(work.engine), format="jpeg")
        files = [
            saved(result, work.folder, f"{stem(self.face.reading)}-{part}", part.capitalize())
            for part, result in parts._asdict().items()
        ]
        return Output(
            files,
            "The reconstruction is the face as the generator redraws it. The identity is its features in the "
            "mean style, and the style is its pose, expression and light on the mean face.",
        )


def _swap_name(job: Swap | SwapVideo) -> str:
    sources = list(dict.fromkeys(source.reading for source, _ in job.pairs))
    who = "-and-".join(map(stem, sources)) if len(sources) < 3 else f"{len(sources)}-sources"
    strength = f"-strength-{job.strength:g}" if job.strength < 1 else ""
    return f"{stem(job.target)}-swapped-with-{who}{strength}"


def _video_files(target: Reading, work: Workspace, name: str) -> tuple[Path, File]:
    """The video, and a file of the same kind for its result."""
    assert target.video, "a video's job has a video"
    suffix = target.video.suffix
    return target.video, File(work.folder / f"result{suffix}", name + suffix, "Result")
