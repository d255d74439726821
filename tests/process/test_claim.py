from scheduler.common.project import Project, Settings
from scheduler.process import claim


def test_an_attempt_is_over_only_once_its_claim_is_let_go(tmp_path):
    project = Project(tmp_path, Settings())
    claim.epoch(project)
    (project.claims / "token.new").touch()
    held = claim.Claim.open(project, "token", "new")
    assert not claim.is_over(project, "token")
    held.take()  # its process has yet to write its id
    assert not claim.is_over(project, "token")
    held.release()
    assert claim.is_over(project, "token")
