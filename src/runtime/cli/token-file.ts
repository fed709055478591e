export type TokenLine = Readonly<{ line: number; token: string; rest: readonly string[] }>;

/** The lines of a token file as words, without comments and blank lines. */
export function tokenLines(text: string): TokenLine[] {
  return text.split(/\r\n?|\n/).flatMap((content, index) => {
    const [token, ...rest] = content.replace(/(^|\s)#.*/, "").match(/\S+/g) ?? [];
    return token ? [{ line: index + 1, token, rest }] : [];
  });
}

/** Whether an Authorization header can carry it. */
export const isSendable = (token: string) => /^[!-~]+$/.test(token);
