from django.apps import AppConfig


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from arena.battles import plugs as battles
        from arena.board import plugs as board
        from arena.pes import plugs as pes
        from arena.proposals import plugs as proposals
        from ideagene.web import limits

        proposals.register()
        pes.register()
        battles.register()
        board.register()
        limits.limit_starting("arena-generate", "arena-pes", "api-pes-runs", "arena-battles", "api-battle-runs")
        limits.limit_reading(
            "arena-board", "arena-board-file", "api-leaderboard", "api-leaderboard-file", "api-pes", "arena-prompts"
        )
