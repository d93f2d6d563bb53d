from csda.inference.network import Network, onnxruntime
from csda.model.folder import BUNDLED, ONNX


def test_loading_the_cuda_libraries_leaves_stdout_to_json(monkeypatch, capsys):
    session = onnxruntime.InferenceSession((BUNDLED / ONNX).read_bytes())
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load cudnn"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: session)
    Network(b"", "auto")
    assert tuple(capsys.readouterr()) == ("", "Failed to load cudnn\n")
