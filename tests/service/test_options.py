"""An option is named in the proto, in the pipeline's Options and for type checkers, and these agree."""

from dataclasses import asdict, fields

import numpy as np
import pytest

from afs.api.options import RENAMED, to_keywords, to_message
from afs.sdk.engine import OptionKeywords
from afs.v1 import face_swap_pb2 as pb
from afs_models.operations.options import Options


def test_every_option_is_in_all_three_places():
    keywords = set(OptionKeywords.__annotations__)
    assert {RENAMED.get(name, name) for name in keywords} == set(pb.Options.DESCRIPTOR.fields_by_name)
    assert keywords == {field.name for field in fields(Options)} - {"arrays"}


@pytest.mark.parametrize(
    "keywords",
    [
        {"composite": True, "matte": False, "format": None},
        {"composite": False, "matte": True, "format": "webp", "identity_scale": 0, "style_scale": 2},
        {"method": "hires", "aligned": True, "landmarks": np.ones((2, 106, 2))},
    ],
)
def test_options_arrive_as_they_were_sent(keywords):
    np.testing.assert_equal(
        asdict(Options(**to_keywords(to_message(**keywords)))), asdict(Options(**keywords))
    )


def test_a_misspelt_option_is_a_type_error():
    with pytest.raises(TypeError, match="no option named mate"):
        to_message(mate=True)
