import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useRef } from "react";
import { isOperator } from "../api/queries.ts";
import { Form } from "./fields.tsx";
import { sentence } from "./format.ts";
import { Notice } from "./states.tsx";

type Props = Readonly<{
  /** On the button that asks, and on the one that confirms. */
  verb: string;
  question: string;
  isPrimary?: boolean;
  act(): Promise<unknown>;
  /** What will happen. */
  children: ReactNode;
}>;

/** Every change goes through this button. It asks first, and a reader does not see it. */
export function Confirmed({ verb, question, isPrimary, act, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = () => dialog.current?.close();
  const { mutate, reset, error, isPending } = useMutation({ mutationFn: act, onSuccess: close });
  if (!isOperator()) return null;
  return (
    <>
      <button
        type="button"
        className={isPrimary ? "button primary" : "button"}
        onClick={() => dialog.current?.showModal()}
      >
        {verb}…
      </button>
      <dialog ref={dialog} className="card" aria-labelledby={id} onClose={reset}>
        <Form className="stack" onSubmit={mutate}>
          <h2 id={id}>{question}</h2>
          {children}
          {error && <Notice tone="bad">{sentence(error.message)}</Notice>}
          <div className="row end">
            <button type="button" className="button" onClick={close}>
              Go back
            </button>
            <button type="submit" className="button primary" disabled={isPending}>
              {verb}
            </button>
          </div>
        </Form>
      </dialog>
    </>
  );
}
