from benchmarks import tool_choice
from tests.assistant.world import MODEL, calls


def test_choices_are_scored_and_none_is_run(world, capsys, tmp_path):
    questions = tmp_path / "questions.jsonl"
    questions.write_text("\n".join(tool_choice.QUESTIONS.read_text().splitlines()[3:6]))
    world.script("It is Monday.", calls("weather", city="Oslo"))
    tool_choice.main([MODEL, str(questions)])
    assert "2 of 3 questions" in capsys.readouterr().out and not world.weather.log
