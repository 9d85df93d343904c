import shlex

from hypothesis import example, given
from hypothesis import strategies as st

from stratnet.core.options import in_shell, option


@given(st.text(" a'\"\\$`!,=é\n"))
@example("ends\\")
def test_a_value_comes_back_whole_from_a_posix_shell(value):
    with in_shell():
        assert shlex.split(option("layer", value)) == ["--layer", value]


def test_spaces_and_windows_paths_get_the_quotes_that_cmd_knows():
    with in_shell():
        assert option("layer", "Works with") == '--layer "Works with"'
        assert option("actors", r"C:\data\a.csv") == r'--actors "C:\data\a.csv"'
        assert option("layer", "$HOME") == "--layer '$HOME'"
