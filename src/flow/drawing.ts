export interface Point {
  readonly x: number;
  readonly y: number;
}

/** How one part of a flow looks on the canvas, under the names of NiFi's JSON. */
export interface Look {
  readonly position?: Point;
  readonly comments?: string;
  readonly style?: Readonly<Record<string, string>>;
  readonly bends?: readonly Point[];
  readonly labelIndex?: number;
  readonly zIndex?: number;
}

export interface CanvasLabel extends Look {
  readonly id: string;
  readonly groupId: string;
  readonly label: string;
  readonly width: number;
  readonly height: number;
}

/** What a file says of its flow that changes nothing of its behaviour. */
export interface Drawing {
  /** By the id of the component, service, connection or group. */
  readonly looks: Readonly<Record<string, Look>>;
  readonly labels: readonly CanvasLabel[];
  /** The file's id of each part that has another in the graph, as in the second copy of a versioned group. */
  readonly fileIds: Readonly<Record<string, string>>;
}

export function withoutDrawing<Graph extends { readonly origin?: { readonly drawing?: Drawing } }>(
  graph: Graph,
): Graph {
  if (!graph.origin?.drawing) return graph;
  const { drawing: _, ...origin } = graph.origin;
  return { ...graph, origin };
}
