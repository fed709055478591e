import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { cache, callerKey } from "../api/cache.ts";
import { call, storedToken } from "../api/client.ts";
import type { Caller } from "../api/types.ts";
import { Field, Form } from "../ui/fields.tsx";
import { sentence } from "../ui/format.ts";
import { Notice } from "../ui/states.tsx";
import logo from "./logo.svg";

export function Porch({ title, children }: Readonly<{ title: string; children: ReactNode }>) {
  return (
    <main className="porch">
      <div className="card stack">
        <img src={logo} alt="" width={40} height={40} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

async function signIn(token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error("a token has no spaces or accented letters");
  const caller = await call<Caller>("/v1/whoami", { token });
  if (caller.role !== "reader" && caller.role !== "operator") {
    throw new Error(`this token has the role ${caller.role}; give a reader's or an operator's`);
  }
  storedToken.set(token);
  cache.setQueryData(callerKey, caller);
}

/** Loading afresh leaves nothing of the data behind. */
export function signOut(): void {
  storedToken.clear();
  location.reload();
}

export function SignIn({ wasRevoked }: Readonly<{ wasRevoked: boolean }>) {
  const [token, setToken] = useState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: signIn });
  const problem = error?.message ?? (wasRevoked && "the server no longer knows your token");
  return (
    <Porch title="Sign in to Berth">
      <p className="muted">
        This server needs a token from its <code>--token-file</code>. It is kept until you close
        this tab.
      </p>
      <Form className="stack" onSubmit={() => mutate(token.trim())}>
        <Field label="Token" type="password" required autoFocus value={token} onChange={setToken} />
        {problem && <Notice tone="bad">{sentence(problem)}</Notice>}
        <button type="submit" className="button primary" disabled={isPending}>
          Sign in
        </button>
      </Form>
    </Porch>
  );
}
