/** How to speak of a database without giving its password away. */
export function readPostgresUrl(text: string): { name: string; redact(message: string): string } {
  // With a socket in `?host=`, a user may stand before an empty host.
  const complete = text.replace(/^([^/]*\/\/[^/]*@)\//, "$1localhost/");
  const url = URL.canParse(complete) ? new URL(complete) : undefined;
  // A bare "/", "?" or "#" in a password would push the rest of it into a part that is shown.
  const isCut = url && /@/.test(url.pathname + url.hash + url.search.replace(/user=[^&]*/, ""));
  if (!url || isCut || !/^postgres(ql)?:\/\//.test(text)) {
    throw new Error(
      "the journal's URL must look like postgres://user:password@host:5432/database, " +
        "with special characters in the password percent-encoded",
    );
  }
  const secrets = [url.password, decoded(url.password), url.searchParams.get("password")];
  return {
    name: `the journal at ${url.host}${url.pathname}`,
    redact: (message) =>
      secrets.reduce<string>((rest, it) => (it ? rest.replaceAll(it, "***") : rest), message),
  };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
