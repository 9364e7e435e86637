from django.apps import AppConfig


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from arena.battles import plugs as battles
        from arena.board import plugs as board
        from arena.pes import plugs as pes
        from arena.proposals import plugs as proposals

        proposals.register()
        pes.register()
        battles.register()
        board.register()
