const ring = "M10 2.5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 0 0 0-15";

const paths = {
  fleet: "M3 3h5.5v5.5H3zM11.5 3H17v5.5h-5.5zM3 11.5h5.5V17H3zM11.5 11.5H17V17h-5.5z",
  decisions: "M3 5.5l1.5 1.5L7 4M10 5.5h7M3 14l1.5 1.5L7 12.5M10 14h7",
  try: "M7 3h6M8 3v5l-4.3 7.5A1 1 0 0 0 4.6 17h10.8a1 1 0 0 0 .9-1.5L12 8V3M5.7 12.5h8.6",
  maintenance: "M8.5 3h3L15 17H5zM7.3 8h5.4M6.2 12.5h7.6M3 17h14",
  reservations: "M5 4a1 1 0 0 1 1-1h8a1 1 0 0 1 1 1v13l-5-3.5L5 17z",
  pipelines: "M3 4h14l-5.3 6.5V15L8.3 17v-6.5z",
  sources: "M4 5c0-3 12-3 12 0s-12 3-12 0v10c0 3 12 3 12 0V5M4 10c0 3 12 3 12 0",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11M13 13l4 4",
  light:
    "M10 7a3 3 0 1 0 0 6a3 3 0 0 0 0-6M10 2v1.5M10 16.5V18M2 10h1.5M16.5 10H18M4.3 4.3l1.1 1.1M14.6 14.6l1.1 1.1M4.3 15.7l1.1-1.1M14.6 5.4l1.1-1.1",
  dark: "M16.5 12A7 7 0 1 1 8 3.5a6.2 6.2 0 0 0 8.5 8.5",
  leave: "M8 3.5H4.5v13H8M9 10h8M14 7l3 3-3 3",
  back: "M12 5l-5 5 5 5",
  good: `${ring}M6.8 10.2l2.2 2.2 4.2-4.6`,
  bad: `${ring}M7.5 7.5l5 5M12.5 7.5l-5 5`,
  warn: "M10 3l7.8 13.5H2.2zM10 8.2v3.5M10 14v.1",
  wait: `${ring}M10 6v4l2.5 1.8`,
  busy: `${ring}M6.5 10h7M10.8 7.2l2.7 2.8-2.7 2.8`,
  closed: `${ring}M4.8 15.2L15.2 4.8`,
  info: `${ring}M10 9.5v4M10 6.6v.1`,
};

export type IconName = keyof typeof paths;

export function Icon({ name }: Readonly<{ name: IconName }>) {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
