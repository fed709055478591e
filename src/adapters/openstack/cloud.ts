/** An id is unique. A name is unique only within its domain. */
export type Reference = Readonly<{
  id?: string | undefined;
  name?: string | undefined;
  domain?: Reference | undefined;
}>;

export type Scope =
  | Readonly<{ project: Reference }>
  | Readonly<{ domain: Reference }>
  | Readonly<{ system: Readonly<{ all: true }> }>;

export type Login =
  | Readonly<{ kind: "password"; user: Reference; password: string; scope?: Scope | undefined }>
  | Readonly<{
      kind: "application-credential";
      /** Its id, or its name together with `user`. */
      credential: Readonly<{ id?: string; name?: string; user?: Reference }>;
      secret: string;
    }>;

/** Certificates and keys are PEM text. */
export type Tls = Readonly<{
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  rejectUnauthorized?: boolean | undefined;
}>;

/** All that it takes to reach one region of a cloud. It holds secrets. */
export type Cloud = Readonly<{
  /** Keystone's address, with or without `/v3`. */
  authUrl: string;
  login: Login;
  region?: string | undefined;
  /** `public` unless set. */
  interface?: string | undefined;
  tls?: Tls | undefined;
  /** Addresses by service type, which take the place of the catalog's. */
  endpoints?: Readonly<Record<string, string>> | undefined;
}>;
