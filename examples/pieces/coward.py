"""An enemy that runs away: frenzy --waves --enemy examples/pieces/coward.py:Coward"""

from frenzy_actors.pieces import Enemy, Step, View


class Coward(Enemy):
    def step(self, view: View) -> Step:
        return view.away_from(view.player)
