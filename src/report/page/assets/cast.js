// One clip as three.js objects, posed at any time.

const PLACE_WIDTH = 8;
const MOST_PATHS = 16;
const PATH_ROWS = 500; // before and after the present one

// Geometries and materials, which clips share.
class Wardrobe {
  constructor(data) {
    this.data = data;
    this.kept = new Map();
  }

  keep(key, make) {
    if (!this.kept.has(key)) this.kept.set(key, make());
    return this.kept.get(key);
  }

  figure(number) {
    return this.keep(`figure ${number}`, () =>
      Object.fromEntries(
        Object.entries(this.data.figures[number]).map(([name, array]) => [
          name,
          this.data.array(array),
        ]),
      ),
    );
  }

  newGeometry(number) {
    const figure = this.figure(number);
    const gathered = (source, indices) =>
      new THREE.BufferAttribute(gather(source, indices, new Float32Array(3 * indices.length)), 3);
    const geometry = new THREE.BufferGeometry();
    geometry.setIndex(new THREE.BufferAttribute(figure.triangles, 1));
    geometry.setAttribute("position", gathered(figure.points, figure.pointOf));
    geometry.setAttribute("normal", gathered(figure.normals, figure.groupOf));
    geometry.setAttribute(
      "color",
      new THREE.BufferAttribute(
        figure.colours ?? new Float32Array(3 * figure.pointOf.length).fill(1),
        3,
      ),
    );
    return geometry;
  }

  geometry(number) {
    return this.keep(`geometry ${number}`, () => this.newGeometry(number));
  }

  material(colour) {
    const options = {
      color: new THREE.Color(...colour),
      vertexColors: THREE.VertexColors,
      side: THREE.DoubleSide,
      fog: false,
    };
    return this.keep(`solid ${colour}`, () =>
      this.data.flat
        ? new THREE.MeshBasicMaterial(options)
        : new THREE.MeshPhongMaterial({
            ...options,
            shininess: 32,
            specular: 0x141414,
            shadowSide: THREE.BackSide,
          }),
    );
  }

  // It shows through what is solid, which it may lie within or coincide with.
  ghostMaterial(layer, opacity) {
    const options = {
      color: linearColour(layer.colour),
      transparent: true,
      opacity,
      depthTest: false,
      fog: false,
    };
    return this.keep(
      `ghost ${layer.colour} ${opacity}`,
      () => new (this.data.flat ? THREE.MeshBasicMaterial : THREE.MeshLambertMaterial)(options),
    );
  }

  lineMaterial(color) {
    return this.keep(
      `line ${color.getHex()}`,
      () => new THREE.LineBasicMaterial({ color, transparent: true, opacity: 0.75, fog: false }),
    );
  }

  // Its squares have a round size.
  ground(piece) {
    return this.keep(`ground ${piece.scale}`, () => {
      const shades = [
        255, 255, 255, 255, 240, 240, 240, 255, 240, 240, 240, 255, 255, 255, 255, 255,
      ];
      const side = 8;
      const texels = Uint8Array.from(
        { length: 4 * side * side },
        (_, k) =>
          shades[(k % 4) + 4 * ((k / 4) % side >= side / 2) + 8 * (k / 4 / side >= side / 2)],
      );
      const map = new THREE.DataTexture(texels, side, side, THREE.RGBAFormat);
      const square = roundTicks(0, piece.scale[0], 400)[1].value;
      Object.assign(map, {
        wrapS: THREE.RepeatWrapping,
        wrapT: THREE.RepeatWrapping,
        generateMipmaps: true,
        minFilter: THREE.LinearMipMapLinearFilter,
        needsUpdate: true,
      });
      map.repeat.setScalar(piece.scale[0] / square);
      const material = new THREE.MeshLambertMaterial({
        color: new THREE.Color(...piece.colour),
        map,
      });
      return [new THREE.PlaneBufferGeometry(2, 2, 16, 16), material];
    });
  }
}

function linearColour(style) {
  return new THREE.Color(style).convertSRGBToLinear();
}

function gather(vectors, indices, target) {
  for (let k = 0; k < target.length; k++) target[k] = vectors[3 * indices[(k / 3) | 0] + (k % 3)];
  return target;
}

// Moves a deforming body's geometry to an instant.
function deform(geometry, figure, { steps, low, step }, { row, next, share }) {
  const width = figure.points.length;
  const points = new Float32Array(width);
  for (let k = 0; k < width; k++)
    points[k] =
      low[k % 3] + step * ((1 - share) * steps[row * width + k] + share * steps[next * width + k]);
  const { position, normal } = geometry.attributes;
  gather(points, figure.pointOf, position.array);
  const sums = new Float32Array(figure.normals.length);
  const [a, b, c] = [0, 1, 2].map(() => new THREE.Vector3());
  for (let t = 0; t < figure.triangles.length; t += 3) {
    a.fromArray(position.array, 3 * figure.triangles[t]);
    b.fromArray(position.array, 3 * figure.triangles[t + 1]).sub(a);
    c.fromArray(position.array, 3 * figure.triangles[t + 2]).sub(a);
    b.cross(c);
    for (let k = 0; k < 3; k++) {
      const at = 3 * figure.groupOf[figure.triangles[t + k]];
      a.fromArray(sums, at).add(b).toArray(sums, at);
    }
  }
  for (let at = 0; at < sums.length; at += 3) a.fromArray(sums, at).normalize().toArray(sums, at);
  gather(sums, figure.groupOf, normal.array);
  position.needsUpdate = normal.needsUpdate = true;
}

class Cast {
  // Only the leading clip shows what never moves.
  constructor(wardrobe, clip, leads) {
    Object.assign(this, {
      wardrobe,
      clip,
      leads,
      object: new THREE.Group(),
      paths: new THREE.Group(),
      owned: [],
    });
    this.mounts = clip.courses.map(
      (course) =>
        course && {
          object: new THREE.Group(),
          places: clip.array(course.places),
          points: course.points && { ...course.points, steps: clip.array(course.points.steps) },
          unmeasured: clip.array(course.unmeasured),
          center: course.center,
        },
    );
    for (const piece of clip.pieces) this.addPiece(piece);
    const bodies = this.mounts.filter((mount) => mount?.center && mount.object.children.length);
    if (bodies.length <= MOST_PATHS) bodies.forEach((mount) => this.addPath(mount));
    this.mounts = this.mounts.filter((mount) => mount?.object.children.length);
    this.object.add(this.paths, ...this.mounts.map((mount) => mount.object));
  }

  addPiece(piece) {
    const { wardrobe, clip } = this;
    const mount = this.mounts[piece.mount];
    const isGhost =
      clip.layer.ghost && (mount.points || mount.center || mount.places.length > PLACE_WIDTH);
    if (!isGhost && !this.leads) return;
    const figure = wardrobe.figure(piece.figure);
    const geometry = mount.points
      ? wardrobe.newGeometry(piece.figure)
      : wardrobe.geometry(piece.figure);
    const mesh =
      piece.role === "ground" && !wardrobe.data.flat && !isGhost
        ? new THREE.Mesh(...wardrobe.ground(piece))
        : new THREE.Mesh(
            geometry,
            isGhost
              ? wardrobe.ghostMaterial(clip.layer, piece.role === "marker" ? 0.7 : 0.2)
              : wardrobe.material(piece.colour),
          );
    if (isGhost && !mount.points && (wardrobe.data.flat || figure.triangles.length < 600)) {
      const edges = wardrobe.keep(
        `edges ${piece.figure}`,
        () => new THREE.EdgesGeometry(geometry, 40),
      );
      mesh.add(
        new THREE.LineSegments(edges, wardrobe.lineMaterial(linearColour(clip.layer.colour))),
      );
    }
    mesh.position.fromArray(piece.position);
    mesh.quaternion.fromArray(piece.turn);
    mesh.scale.fromArray(piece.scale);
    mesh.castShadow = !isGhost && piece.role !== "ground";
    mesh.receiveShadow = piece.role === "ground" || (!isGhost && !mount.center && !mount.points);
    mesh.frustumCulled = false;
    mount.object.add(mesh);
    if (mount.points) {
      Object.assign(mount, { figure, geometry });
      this.owned.push(geometry);
    }
  }

  // Of its centre.
  addPath(mount) {
    const places = [];
    for (let row = 0; row < this.clip.rows; row++) {
      if (mount.unmeasured?.[row]) continue;
      const place = new THREE.Vector3();
      if (mount.points) {
        const { steps, low, step } = mount.points;
        const width = mount.figure.points.length;
        const point = new THREE.Vector3();
        for (let k = 0; k < width; k += 3) place.add(point.fromArray(steps, row * width + k));
        place.multiplyScalar((3 * step) / width).add(point.fromArray(low));
      } else {
        place
          .fromArray(mount.center)
          .applyQuaternion(new THREE.Quaternion().fromArray(mount.places, PLACE_WIDTH * row + 3));
        place.add(new THREE.Vector3().fromArray(mount.places, PLACE_WIDTH * row));
      }
      places.push(place);
    }
    const geometry = new THREE.BufferGeometry().setFromPoints(places);
    this.owned.push(geometry);
    const { color } = mount.object.children[0].material;
    const isWhite = color.getHex() === 0xffffff; // under a mesh's own colours
    this.paths.add(
      new THREE.Line(
        geometry,
        this.wardrobe.lineMaterial(isWhite ? linearColour(SOLID_COLOUR) : color),
      ),
    );
  }

  // A body is hidden where it was not measured for several rows.
  pose(time) {
    const instant = this.clip.instant(time);
    const { row, next, nearest, share, inside } = instant;
    const [position, turn] = [new THREE.Vector3(), new THREE.Quaternion()];
    for (const { geometry } of this.paths.children) {
      const middle = Math.round((nearest * geometry.attributes.position.count) / this.clip.rows);
      geometry.setDrawRange(
        Math.max(0, middle - PATH_ROWS),
        PATH_ROWS + Math.min(middle, PATH_ROWS),
      );
    }
    for (const { object, places, points, unmeasured, geometry, figure } of this.mounts) {
      const moves = points || places.length > PLACE_WIDTH;
      const isLost = unmeasured
        ?.subarray(Math.max(0, nearest - 2), nearest + 3)
        .every((flag) => flag);
      object.visible = !moves || (inside && !isLost && this.clip.layer.shown);
      if (points) {
        if (object.visible) deform(geometry, figure, points, instant);
        continue;
      }
      const [from, to] = moves ? [PLACE_WIDTH * row, PLACE_WIDTH * next] : [0, 0];
      object.position.fromArray(places, from).lerp(position.fromArray(places, to), share);
      object.quaternion.fromArray(places, from + 3).slerp(turn.fromArray(places, to + 3), share);
      object.scale.x = (1 - share) * places[from + 7] + share * places[to + 7];
    }
  }

  contactsAt(time) {
    const { nearest, inside } = this.clip.instant(time);
    const starts = this.clip.array(this.clip.contactStarts);
    if (!starts || !inside || !this.clip.layer.shown) return new Float32Array(0);
    return this.clip
      .array(this.clip.contacts)
      .subarray(3 * starts[nearest], 3 * starts[nearest + 1]);
  }

  dispose() {
    for (const geometry of this.owned) geometry.dispose();
  }
}
