from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FileKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FILE_KIND_UNSPECIFIED: _ClassVar[FileKind]
    FILE_KIND_REGULAR: _ClassVar[FileKind]
    FILE_KIND_EXECUTABLE: _ClassVar[FileKind]
    FILE_KIND_SYMLINK: _ClassVar[FileKind]
FILE_KIND_UNSPECIFIED: FileKind
FILE_KIND_REGULAR: FileKind
FILE_KIND_EXECUTABLE: FileKind
FILE_KIND_SYMLINK: FileKind

class Blob(_message.Message):
    __slots__ = ("sha256", "size", "inline")
    SHA256_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    INLINE_FIELD_NUMBER: _ClassVar[int]
    sha256: str
    size: int
    inline: bytes
    def __init__(self, sha256: _Optional[str] = ..., size: _Optional[int] = ..., inline: _Optional[bytes] = ...) -> None: ...

class Span(_message.Message):
    __slots__ = ("blob", "offset", "length")
    BLOB_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    blob: Blob
    offset: int
    length: int
    def __init__(self, blob: _Optional[_Union[Blob, _Mapping]] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class Content(_message.Message):
    __slots__ = ("blob", "kind")
    BLOB_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    blob: Blob
    kind: FileKind
    def __init__(self, blob: _Optional[_Union[Blob, _Mapping]] = ..., kind: _Optional[_Union[FileKind, str]] = ...) -> None: ...

class FileChange(_message.Message):
    __slots__ = ("path", "before", "after")
    PATH_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    path: str
    before: Content
    after: Content
    def __init__(self, path: _Optional[str] = ..., before: _Optional[_Union[Content, _Mapping]] = ..., after: _Optional[_Union[Content, _Mapping]] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("tree", "packs")
    TREE_FIELD_NUMBER: _ClassVar[int]
    PACKS_FIELD_NUMBER: _ClassVar[int]
    tree: str
    packs: _containers.RepeatedCompositeFieldContainer[Blob]
    def __init__(self, tree: _Optional[str] = ..., packs: _Optional[_Iterable[_Union[Blob, _Mapping]]] = ...) -> None: ...

class Input(_message.Message):
    __slots__ = ("text", "files", "private")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    PRIVATE_FIELD_NUMBER: _ClassVar[int]
    text: str
    files: _containers.RepeatedCompositeFieldContainer[FileChange]
    private: bool
    def __init__(self, text: _Optional[str] = ..., files: _Optional[_Iterable[_Union[FileChange, _Mapping]]] = ..., private: bool = ...) -> None: ...
