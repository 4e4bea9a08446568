"""Reading a function's local variables."""

import cProfile
import pstats
import sys

from fitspec.targets.frames import local_variables


def double(x):
    twice = 2 * x
    print(twice)


def afterwards():
    pass


def test_a_profile_function_of_the_callers_is_put_back():
    def mine(frame, event, value):
        pass

    sys.setprofile(mine)
    try:
        assert local_variables(double)(3) == {"x": 3, "twice": 6}
        assert sys.getprofile() is mine
    finally:
        sys.setprofile(None)


def test_cprofile_goes_on_afterwards():
    with cProfile.Profile() as profile:
        local_variables(double)(3)
        afterwards()
    assert "afterwards" in pstats.Stats(profile).get_stats_profile().func_profiles
