import pytest

import agentloop
from agentloop._address import Address, Token


@pytest.mark.parametrize(
    ("server", "target", "secure"),
    [
        (None, "127.0.0.1:7420", False),
        (" LocalHost:1/ ", "localhost:1", False),
        ("[::1]:7420", "[::1]:7420", False),
        ("loops.example.com:7420", "loops.example.com:7420", True),
        ("127.0.0.1.example.com:7420", "127.0.0.1.example.com:7420", True),
        ("HTTPS://localhost", "localhost:443", True),
        ("http://loops.example.com", "loops.example.com:80", False),
    ],
)
def test_only_this_machine_is_called_in_plain_text_unasked(server, target, secure):
    address = Address(server, None)
    assert (address.target, address.secure) == (target, secure)


@pytest.mark.parametrize("server", ["localhost", ":7420", "7420", "a:99999", "grpc://a:1", "a:1/v1", "a b:1"])
def test_a_bad_address_is_named(server):
    with pytest.raises(ValueError, match="give HOST:PORT"):
        Address(server, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_is_read_as_saved_and_follows_rotation(tmp_path, monkeypatch, encoding):
    file = tmp_path / "token"
    file.write_text("old\r\n", encoding)
    monkeypatch.setenv("AGENTLOOP_TOKEN_FILE", str(file))
    token = Token(None)
    file.write_text("")
    assert token.current() == "old"
    file.write_text("new\n", encoding)
    assert token.current() == "new"


def test_a_bad_token_is_not_repeated_in_its_error():
    with pytest.raises(ValueError, match="not one word") as caught:
        Token("Bearer hunter22")
    assert "hunter22" not in str(caught.value)


def test_swapped_arguments_of_serve_are_named():
    with pytest.raises(TypeError, match="the function and then"):
        agentloop.serve("shout", print)
