"""Sounds, music and the settings for them."""

from pathlib import Path

import pygame
import pytest
from msgspec.structs import replace

from frenzy_actors.games.frenzy.game import Frenzy
from frenzy_actors.games.frenzy.messages import Faster
from frenzy_actors.games.frenzy.rules import Options
from frenzy_actors.games.frenzy.waves.game import Waves
from frenzy_actors.ui.audio import music, sounds
from tests.driving import Table
from tests.ui.conftest import press, viewing


@pytest.mark.parametrize("sound", sounds.TUNES)
def test_each_sound_is_short_audible_and_free_of_clicks(sound):
    samples = sounds.synthesise(sound)
    assert (len(samples) < sounds.RATE, max(samples) > 2000) == (True, True)
    assert max(abs(samples[0]), abs(samples[-1])) < 50


def test_no_sound_device_means_silence_and_no_error_text(monkeypatch, capfd):
    monkeypatch.setenv("SDL_AUDIODRIVER", "no-such-driver")
    sounds.Speaker().play("meal")
    assert (pygame.mixer.get_init(), *capfd.readouterr()) == (None, "", "")


def test_mute_is_remembered_and_silences_the_game(desk, monkeypatch):
    played = []
    monkeypatch.setattr(desk.speaker, "play", lambda sound, volume: played.append(sound))
    table = Table(game := Frenzy(Options(7)))
    with viewing(desk, game) as view:
        for key in ("x", "m", "x"):
            view.receive(table.wait(0.1).send(Faster(), *[Faster()] * 8).snapshot)
            view.present()
            press(view.controls, key)
    assert (played, '"muted": true' in Path("home/saves.json").read_text()) == (["refusal"], True)


@pytest.mark.parametrize("name", music.TUNES)
def test_the_parts_of_a_tune_loop_in_step_with_no_click_and_no_clipping(name):
    parts = [*music.parts(name), *music.layers(name).values()]
    assert (len({len(part) for part in parts}), len(parts[0]) > 15 * music.RATE) == (1, True)
    assert [(part[0], part[-1]) for part in parts] == [(0, 0)] * len(parts)
    assert 5000 < sum(map(max, parts)) < 2**15


def test_the_music_of_waves_gains_layers_with_the_wave_and_the_combo_and_does_not_start_again(desk):
    first = Table(game := Waves(Options(7))).wait(1).snapshot
    with viewing(desk, game) as view:
        channels = [pygame.mixer.Channel(number) for number in range(music.CHANNELS)]
        playing = [channel.get_sound() for channel in channels]

        def heard(wave, combo, lasts=2):
            view.receive(replace(first, wave=wave, combo=combo, combo_ends=first.clock + lasts))
            view.present()
            return sum(channel.get_sound().get_volume() for channel in channels)

        assert [heard(wave, 0) for wave in (1, 2, 3, 5, 7, 30)] == [3, 4, 5, 6, 7, 7]
        assert [heard(1, 1), heard(1, 3), heard(1, 5), heard(1, 9), heard(1, 9, lasts=0)] == [3, 3.5, 4, 5, 3]
        assert [channel.get_sound() for channel in channels] == playing


def test_music_and_effects_have_volumes_of_their_own(desk):
    desk.set_volume("music", 2)
    desk.set_volume("effects", 10)
    desk.play_music("frenzy")
    channel = pygame.mixer.Channel(0)
    assert (channel.get_busy(), channel.get_volume()) == (True, pytest.approx(0.2, abs=0.01))
    assert desk.speaker._sounds["pickup"].get_volume() == 1
    desk.toggle_sound()
    desk.play_music("frenzy")
    assert not channel.get_busy()
