import pytest
from hypothesis import given
from hypothesis import strategies as st

from csda.errors import DataError
from csda.labels.text import MAX_LABEL_BYTES, read_text


@pytest.mark.parametrize(
    ("encoding", "letters"),
    [
        ("utf-8", "aZ_1 /øéüß叶片風Ж°"),
        ("utf-8-sig", "aø叶"),
        ("utf-16", "aø叶"),
        ("cp1252", "az_1 øéü"),
    ],
)
@given(data=st.data())
def test_text_is_the_same_in_any_usual_encoding(tmp_path_factory, encoding, letters, data):
    name = data.draw(st.text(letters, max_size=12))
    path = tmp_path_factory.getbasetemp() / "text.csv"
    path.write_bytes(f"image,mask\r\n{name}.jpg,{name}.png\r\n".encode(encoding))
    assert read_text(path) == f"image,mask\n{name}.jpg,{name}.png\n"


def test_a_file_above_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(MAX_LABEL_BYTES + 1)
    with pytest.raises(DataError, match=r"big\.json .* limit of 500 MB"):
        read_text(tmp_path / "big.json")
