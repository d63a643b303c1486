def test_a_member_saves(hosted):
    token = hosted.token(hosted.member("Ben"))
    assert hosted.call(token, "remember", text="Mia likes owls")["saved"]
    assert hosted.post("wrong", "recall").status_code == 401
