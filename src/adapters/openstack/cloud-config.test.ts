import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "selfsigned";
import { afterEach, expect, test } from "vitest";
import { cleanUp, fileWith, onCleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { OpenStackDouble, password } from "../../../test/support/openstack-double.ts";
import { OpenStack } from "./client.ts";
import { loadCloud } from "./cloud-config.ts";
import { Nova } from "./nova.ts";

afterEach(cleanUp);

function load(clouds, { secure = "", ...env } = {}) {
  const OS_CLIENT_CONFIG_FILE = fileWith("clouds.yaml", clouds);
  const OS_CLIENT_SECURE_FILE = fileWith("secure.yaml", secure);
  return loadCloud("prod", { OS_CLIENT_CONFIG_FILE, OS_CLIENT_SECURE_FILE, ...env });
}

const prod = (auth, more = "") =>
  `clouds:\n  prod:\n    auth: {auth_url: "https://keystone", ${auth}}\n    ${more}`;
const admin = "username: admin, project_name: ops";

test("secure.yaml is laid over clouds.yaml, and a password stays text", () => {
  const secure = "clouds: {prod: {auth: {password: 007}}}";
  const clouds = prod(`${admin}, user_domain_name: Corp`, "regions: [One, Two]");
  expect(load(clouds, { secure, OS_PASSWORD: "other", OS_USERNAME: "other" })).toMatchObject({
    region: "One",
    login: {
      user: { name: "admin", domain: { name: "Corp" } },
      password: "007",
      scope: { project: { name: "ops", domain: { name: "Corp" } } },
    },
  });
});

test("a missing password comes from the environment", () => {
  expect(load(prod(admin), { OS_PASSWORD: "pw" }).login.password).toBe("pw");
});

test("follows merge keys", () => {
  const clouds = `base: &base\n  verify: False\n${prod(`${admin}, password: pw`, "<<: *base")}`;
  expect(load(clouds).tls.rejectUnauthorized).toBe(false);
});

test("reads the OS_* variables", () => {
  const cloud = loadCloud("envvars", {
    OS_AUTH_URL: "https://keystone/v3",
    OS_APPLICATION_CREDENTIAL_ID: "id",
    OS_APPLICATION_CREDENTIAL_SECRET: "secret",
    OS_ENDPOINT_TYPE: "internalURL",
  });
  expect(cloud.interface).toBe("internal");
  expect(cloud.login).toEqual({
    kind: "application-credential",
    credential: { id: "id" },
    secret: "secret",
  });
});

test.each([
  ["clouds: {prd: {}}", 'unknown cloud "prod"; did you mean "prd"?'],
  [prod(admin), 'password of the cloud "prod" is not set'],
  [prod("username: a, password: hunter2"), "project_name of the cloud"],
  [prod(admin, "auth_type: v3oidcpassword"), "must be password or v3applicationcredential"],
  [prod(`${admin}, password: "hunter2`), "invalid YAML"],
  [prod(`${admin}, password: *hunter2`), "quote a value"],
  [prod(`${admin}, password: hunter2`, "verify: perhaps"), "must be true or false"],
])("names the fault in %j, and no secret", (clouds, message) => {
  expect(() => load(clouds)).toThrow(message);
  expect(() => load(clouds)).not.toThrow("hunter2");
});

test("trusts its own CA, and shows a client certificate", async () => {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
  const pair = await generate(undefined, { keyType: "ec", algorithm: "sha256", extensions });
  const { cert, private: key } = pair;
  const double = await OpenStackDouble.start({ tls: { cert, key, ca: cert, requestCert: true } });
  onCleanUp(() => double.stop());
  const folder = temporaryFolder();
  writeFileSync(join(folder, "ca.pem"), cert);
  writeFileSync(join(folder, "client.pem"), `${cert}\n${key}`);
  const auth = { auth_url: double.cloud.authUrl, user_id: "a", project_id: "a", password };
  const read = (tls) => {
    const file = join(folder, "clouds.yaml");
    writeFileSync(file, JSON.stringify({ clouds: { prod: { auth, ...tls } } }));
    const client = new OpenStack(loadCloud("prod", { OS_CLIENT_CONFIG_FILE: file }), {
      retries: 0,
    });
    return new Nova(client).services().finally(() => client.close());
  };
  expect(await read({ cacert: "ca.pem", cert: "client.pem" })).toEqual([]);
  await expect(read({ cert: "client.pem" })).rejects.toThrow("self-signed");
  await expect(read({ cacert: "ca.pem" })).rejects.toThrow("failed");
});
