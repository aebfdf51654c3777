// Requests to the server. Every failure becomes an ApiError whose message can be shown as it is.

export class ApiError extends Error {
  /** `status` is 0 where the server was not reached. `field` names the input at fault. */
  constructor(message, status = 0, field = null) {
    super(message);
    Object.assign(this, { status, field });
  }
}

export async function request(path, init) {
  const response = await fetch(`/api${path}`, init).catch(() => {
    throw new ApiError("The server cannot be reached. Is “citewell serve” still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, problem.field);
}

export async function get(path) {
  return (await request(path)).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

/** Resolves to the upload's id. A browser hides a refusal that comes mid-upload, so check first. */
export async function upload(file, limit) {
  if (file.size > limit) {
    throw new ApiError(`${file.name} is larger than the limit of ${limit / 1e6} MB.`, 413);
  }
  const body = new FormData();
  body.append("file", file);
  const response = await request("/uploads", { method: "POST", body });
  return (await response.json()).id;
}
