import { type ComponentProps, type ReactNode, useEffect, useId, useState } from "react";
import { Link } from "wouter";
import { Icon } from "./icon.tsx";

type Labelled = Readonly<{
  label: string;
  hint?: string;
  value: string;
  onChange(value: string): void;
}>;

type FieldProps = Labelled &
  Omit<ComponentProps<"input">, keyof Labelled> &
  Readonly<{ suggestions?: readonly string[] }>;

export function Field({ label, hint, suggestions, onChange, ...input }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        {...input}
        id={id}
        list={suggestions && `${id}-list`}
        aria-describedby={hint && `${id}-hint`}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((it) => (
            <option key={it} value={it} />
          ))}
        </datalist>
      )}
    </div>
  );
}

type Options = readonly (readonly [value: string, text: string])[];
type SelectProps = Labelled & Readonly<{ options: Options; isBare?: boolean }>;

/** A value that is none of the options, as from a shared address, is offered too. */
export function Select({ label, value, options, isBare, onChange }: SelectProps) {
  const id = useId();
  const all = options.some(([it]) => it === value) ? options : [...options, [value, value]];
  return (
    <div className="field">
      <label htmlFor={id} className={isBare ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value)}>
        {all.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

const typingPauseMs = 200;

/** It reports once the typing pauses. */
export function Search({ label, value, onChange }: Labelled) {
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => {
      onChange(draft);
      setDraft(undefined);
    }, typingPauseMs);
    return () => clearTimeout(timer);
  }, [draft, onChange]);
  return (
    <div className="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={255}
        spellCheck={false}
        value={draft ?? value}
        onChange={(event) => setDraft(event.target.value)}
      />
    </div>
  );
}

type Tab = Readonly<{ text: string; href: string; isCurrent: boolean }>;

export function Tabs({ label, tabs }: Readonly<{ label: string; tabs: readonly Tab[] }>) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ text, href, isCurrent }) => (
        <Link key={text} href={href} aria-current={isCurrent ? "page" : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

type FormProps = Readonly<{ className: string; onSubmit(): void; children: ReactNode }>;

export function Form({ className, onSubmit, children }: FormProps) {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
