"""The card of the target, whose words and marks are those of the present tool."""

from afs.playground.plan import Plan
from afs.playground.state import Slot
from afs.playground.view import pieces
from afs.playground.view.card import Card, Marks, Words


class TargetCard(Card):
    id, takes_video = "target", True

    def slot(self, plan: Plan) -> Slot | None:
        return plan.state.target

    def put(self, slot: Slot | None) -> None:
        self.visit.change(self.visit.state.with_target(slot))

    def tap(self, face: int) -> None:
        self.visit.change(self.visit.plan.after_tap(face))

    def words(self, plan: Plan) -> Words:
        match plan.state.tool:
            case "swap":
                tap = f"Tap one to give it source {plan.state.letter}, and again to undo that."
                return Words("Target", "The photo or video to put it in.", tap)
            case "edit":
                return Words("Photo", "The photo to edit.", "Tap the one to edit.")
            case "anonymise":
                return Words(
                    "Photo or video", "Every face in it is replaced or hidden.", "Tap any to keep them."
                )
        return Words("Target", "The face to mix it with.", "Tap the one to use.")

    def marks(self, plan: Plan) -> Marks:
        if plan.state.tool == "swap":
            return {face: (letter, f"source-{letter}") for face, letter in plan.letters.items()}
        if plan.state.tool == "anonymise":
            return dict.fromkeys(plan.state.target.kept if plan.state.target else (), ("keep", "chosen"))
        return super().marks(plan)

    def more_buttons(self) -> None:
        button = pieces.button(
            "Everyone", "groups", lambda: self.visit.change(self.visit.plan.after_choosing_everyone())
        )
        self.screen.show_if(button.tooltip("Put this source on every face"), self._has_others)

    def _has_others(self, plan: Plan) -> bool:
        target = plan.reading(plan.state.target)
        return plan.state.tool == "swap" and bool(target and (target.video or len(target.usable) > 1))
