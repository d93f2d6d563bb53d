import pytest

from csda.errors import SettingsError
from csda.model.settings import read_yaml, resolve_settings


def test_the_paper_preset_keeps_what_the_paper_fixes():
    paper = resolve_settings({"preset": "paper"})
    assert (paper.encoder, paper.loss, paper.dims, paper.size) == (None, "delta", 4, 256)
    assert (paper.learning_rate, paper.batch_size, paper.weight_decay) == (1e-4, 8, 0)
    assert (paper.discriminant_weight, paper.spread_weight, paper.dice_weight) == (1.3, 0.5, 0)
    assert (paper.normalisation, paper.augmentation) == ("min-max", "flip-crop")


@pytest.mark.parametrize(
    ("chosen", "minutes"),
    [
        ({}, 4),
        ({"seed": 3}, 4),
        ({"epochs": 20}, None),
        ({"steps_per_epoch": 500}, None),
        ({"batch_size": 32}, None),
        ({"max_minutes": 30}, 30),
        ({"max_minutes": None}, None),
    ],
)
def test_adapting_has_a_limit_of_time_unless_its_length_is_chosen(chosen, minutes):
    for start in (resolve_settings({}), resolve_settings({"max_minutes": 1})):
        assert resolve_settings(chosen, start).max_minutes == minutes


def test_a_method_without_a_segmentation_net_has_one_channel():
    assert resolve_settings({"method": "dda"}).dims == 1
    with pytest.raises(SettingsError, match="dims must be 1"):
        resolve_settings({"method": "dda", "dims": 3})


def test_every_wrong_setting_is_named_at_once():
    with pytest.raises(SettingsError, match=r"(?s)size.*encoder.*epoch: no such setting"):
        resolve_settings({"epoch": 3, "size": 100, "encoder": "hf-hub:some/one"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_reads_the_same_however_windows_saved_it(tmp_path, encoding):
    (tmp_path / "a.yaml").write_bytes("# Høvsøre\r\nlearning_rate: 1e-4\r\n".encode(encoding))
    assert resolve_settings(read_yaml(tmp_path / "a.yaml")).learning_rate == 0.0001


def test_a_configs_values_are_read_by_their_settings_type(tmp_path):
    (tmp_path / "a.yaml").write_text("epochs: 010\nencoder: null\npretrained: no\nwidths: [4, 8]")
    read = resolve_settings(read_yaml(tmp_path / "a.yaml"))
    assert (read.epochs, read.encoder, read.pretrained, read.widths) == (10, None, False, (4, 8))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epochs: 3\nsize: 64\nepochs: 5", "epochs is given 2 times"),
        ("max_minutes: 1:30", "max_minutes"),
        ("epochs: yes", "epochs"),
        ("seed: 2024-13-45", "seed"),
    ],
)
def test_a_config_that_could_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        resolve_settings(read_yaml(tmp_path / "a.yaml"))


def test_shares_that_are_not_named_stay_as_the_first_model_had_them():
    start = resolve_settings({"synthesis": {"hands": 0.5, "bordered": 0.4}})
    shares = resolve_settings({"synthesis": {"hands": 0}}, start).synthesis
    assert (shares.hands, shares.bordered) == (0, 0.4)


def test_subjects_that_do_not_add_up_are_refused():
    with pytest.raises(SettingsError, match=r"synthesis\.subjects.*add up to 1"):
        resolve_settings({"synthesis": {"subjects": {"blade": 0.5}}})


def test_adapting_has_a_short_schedule_of_its_own_and_keeps_all_of_a_label():
    start = resolve_settings({"steps_per_epoch": 1600, "epochs": 40, "void_small_pieces": 0.1})
    settings = resolve_settings({}, start)
    assert (settings.epochs * settings.steps_per_epoch, settings.void_small_pieces) == (300, 0)


@pytest.mark.parametrize(("had", "adapting"), [(0.65, 0.3), (0.1, 0.1), (0, 0)])
def test_adapting_learns_mostly_from_real_photos(had, adapting):
    start = resolve_settings({"generated_share": had})
    assert resolve_settings({}, start).generated_share == adapting
    assert resolve_settings({"generated_share": 0.8}, start).generated_share == 0.8
