from playwright.sync_api import expect

from scripts.meeting import everyone, mix_ups, move_sliders, seat


def test_ten_visitors_get_their_own_maps_while_another_runs_a_long_job(app, browser, server):
    visitors = seat(browser, server.address, count=10)
    app.open_sample("subscribers")
    app.link("Map").click()
    app.page.get_by_role("button", name="Map all rows", exact=True).click()
    app.slider("Seeds").press("End")

    everyone(visitors[:1], lambda visitor: visitor.link("Map").click())
    expect(app.page.get_by_role("button", name="Stop").first).to_be_visible()
    app.page.get_by_role("button", name="Stop").first.click()

    everyone(visitors[1:], lambda visitor: visitor.link("Map").click())
    move_sliders(visitors)
    assert mix_ups(visitors) == []
    for visitor in visitors:
        visitor.context.close()
