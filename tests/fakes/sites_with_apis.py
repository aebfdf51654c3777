"""GitHub's and YouTube's protocols, added to a `Sites`."""

import base64
import io
import tarfile
from html import escape

from starlette.responses import JSONResponse, RedirectResponse, Response

TOKEN = "secret-github-token"


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, data in files.items():
            member = tarfile.TarInfo(f"top/{path}")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def add_repository(sites, name, files, private=False):
    """The archive comes from a second host. Returns the environment that leads here."""

    def gated(response):
        async def route(request):
            sent = request.headers.get("authorization")
            if sent not in (None, f"Bearer {TOKEN}"):
                return JSONResponse({"message": "Bad credentials"}, 401)
            return JSONResponse({"message": "Not Found"}, 404) if private and not sent else response

        return route

    async def download(request):
        return Response(archive(files), 400 if "authorization" in request.headers else 200)

    to_archive = gated(RedirectResponse(sites.add(f"/{name}.tar.gz", download, host=1), 302))
    sites.add(f"/repos/{name}/tarball", to_archive)
    sites.add(f"/repos/{name}/tarball/main", to_archive)
    readme = {"name": "README.md", "content": base64.encodebytes(files["README.md"]).decode()}
    sites.add(f"/repos/{name}/readme", gated(JSONResponse(readme)))
    return {"CITEWELL_GITHUB_URL": sites.hosts[0]}


def add_video(sites, title, tracks, status=None):
    """`tracks` maps a language and a kind ("asr" if generated) to pairs of a second and a text."""
    listed = []
    for (language, kind), captions in tracks.items():
        lines = "".join(
            f'<text start="{at}" dur="2">{escape(text)}</text>' for at, text in captions
        )
        path = f"/api/timedtext/{language}{kind}"
        sites.add(path, Response(f"<transcript>{lines}</transcript>"))
        track = {"languageCode": language, "kind": kind, "name": {"runs": [{"text": language}]}}
        listed.append(track | {"baseUrl": f"https://www.youtube.com{path}"})
    player = {
        "playabilityStatus": status or {"status": "OK"},
        "videoDetails": {"title": title, "author": "Harbour Channel"},
        "captions": {"playerCaptionsTracklistRenderer": {"captionTracks": listed}}
        if listed
        else {},
    }
    sites.add("/watch", '<script>{"INNERTUBE_API_KEY": "abc"}</script>')
    sites.add("/youtubei/v1/player", JSONResponse(player))
    return {"CITEWELL_YOUTUBE_URL": sites.hosts[0]}
