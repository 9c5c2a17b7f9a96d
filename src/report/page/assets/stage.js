// The 3D view: its camera, its light, and the casts of the present clips.

const STAGE_COLOUR = 0xf3f5f8;
const MOST_CONTACTS = 4096;

// Dots that show faintly through whatever hides them.
function contactDots() {
  const side = 32;
  const texels = new Uint8Array(4 * side * side);
  for (let k = 0; k < side * side; k++) {
    const radius =
      Math.hypot((k % side) + 0.5 - side / 2, Math.floor(k / side) + 0.5 - side / 2) / (side / 2);
    texels.set(
      [...(radius < 0.68 ? [200, 8, 14] : [255, 255, 255]), radius < 0.97 ? 255 : 0],
      4 * k,
    );
  }
  const map = new THREE.DataTexture(texels, side, side, THREE.RGBAFormat);
  Object.assign(map, {
    minFilter: THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    needsUpdate: true,
  });
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute(
    "position",
    new THREE.BufferAttribute(new Float32Array(3 * MOST_CONTACTS), 3),
  );
  const dots = (depthTest, opacity) => {
    const options = {
      map,
      size: 9,
      sizeAttenuation: false,
      transparent: true,
      depthWrite: false,
      fog: false,
      depthTest,
      opacity,
    };
    return Object.assign(new THREE.Points(geometry, new THREE.PointsMaterial(options)), {
      frustumCulled: false,
      renderOrder: 1,
    });
  };
  return dots(true, 1).add(dots(false, 0.3));
}

class Stage {
  constructor(data) {
    Object.assign(this, {
      data,
      wardrobe: new Wardrobe(data),
      casts: [],
      showsPaths: true,
      showsContacts: true,
      time: 0,
    });
    const help = data.flat
      ? "Drag or use W, A, S and D to move"
      : "Drag or use W, A, S and D to orbit";
    this.canvas = html("canvas", {
      tabindex: 0,
      role: "img",
      "aria-label": `The scene. ${help}; + and − zoom.`,
    });
    this.element = html("div", { class: "stage" }, this.canvas);
    requestAnimationFrame(() => setTimeout(() => this.start()));
  }

  // Starting WebGL is slow, so it waits until the rest of the page has been painted.
  start() {
    const context = this.canvas.getContext("webgl", {
      antialias: true,
      preserveDrawingBuffer: true,
    });
    if (!context) {
      this.element.replaceChildren(
        html("p", {}, "This browser has no WebGL, so only the plots are shown."),
      );
      return;
    }
    this.renderer = new THREE.WebGLRenderer({ canvas: this.canvas, context });
    Object.assign(this.renderer, { gammaOutput: true, gammaFactor: 2.2 });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.debug.checkShaderErrors = false; // which would wait for each to compile
    this.renderer.setClearColor(STAGE_COLOUR);
    this.scene = new THREE.Scene();
    this.contacts = contactDots();
    this.scene.add(this.contacts);
    if (!this.data.flat) this.addLight();
    this.addCamera();
    const reset = html("button", { class: "quiet", click: () => this.frame(false) }, "Reset view");
    this.element.append(reset);
    this.show(this.clips);
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  addLight() {
    const sky = new THREE.HemisphereLight(0xffffff, 0xa0a0a0, 0.6);
    sky.position.set(0, 0, 1);
    this.sun = new THREE.DirectionalLight(0xffffff, 0.54);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    this.sun.shadow.radius = 2;
    this.renderer.shadowMap.enabled = true;
    this.scene.fog = new THREE.Fog(STAGE_COLOUR);
    this.scene.add(sky, this.sun, this.sun.target);
  }

  addCamera() {
    const { flat } = this.data;
    this.camera = flat ? new THREE.OrthographicCamera() : new THREE.PerspectiveCamera();
    this.camera.up.set(0, flat ? 1 : 0, flat ? 0 : 1);
    this.controls = new THREE.OrbitControls(this.camera, this.canvas);
    Object.assign(this.controls, {
      enableKeys: false,
      enableRotate: !flat,
      screenSpacePanning: true,
    });
    if (flat) {
      this.controls.mouseButtons.LEFT = THREE.MOUSE.PAN;
      this.controls.touches.ONE = THREE.TOUCH.PAN;
    }
    this.controls.addEventListener("change", () => this.invalidate());
    this.controls.addEventListener("start", () => (this.wasMoved = true));
  }

  // Of the clips, the first leads.
  show(clips) {
    this.clips = clips;
    if (!this.renderer) return;
    for (const cast of this.casts) {
      this.scene.remove(cast.object);
      cast.dispose();
    }
    this.casts = clips.map((clip, k) => new Cast(this.wardrobe, clip, k === 0));
    this.scene.add(...this.casts.map((cast) => cast.object));
    this.frame(this.wasMoved);
  }

  // Looks at the leading clip's motion: as it suggests, or from the present direction.
  frame(keepsDirection) {
    const { camera, ball } = this.casts[0].clip;
    const target = new THREE.Vector3(...camera.target);
    const offset = new THREE.Vector3(...camera.position).sub(target);
    this.distance = offset.length();
    if (this.data.flat) offset.set(0, 0, this.distance);
    if (this.sun) this.aimSun(offset, ball);
    if (keepsDirection)
      offset.copy(this.camera.position).sub(this.controls.target).setLength(this.distance);
    this.wasMoved = keepsDirection;
    this.controls.target.copy(target);
    this.camera.position.copy(target).add(offset);
    this.camera.zoom = 1;
    this.controls.update();
    this.resize();
  }

  // It stands high, over the left shoulder of the first view.
  aimSun(offset, { center, radius }) {
    const back = offset.clone().setZ(0).normalize();
    const way = new THREE.Vector3(0.3 * back.x + 0.5 * back.y, 0.3 * back.y - 0.5 * back.x, 1.1);
    this.sun.target.position.fromArray(center);
    this.sun.position.fromArray(center).add(way.setLength(4 * radius));
    const reach = 1.3 * radius;
    Object.assign(this.sun.shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: radius / 10,
      far: 16 * radius,
    });
    this.sun.shadow.camera.updateProjectionMatrix();
  }

  // A narrow view widens its field, so that the motion stays in it.
  resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !this.casts.length) return;
    const suggested = this.casts[0].clip.camera;
    const aspect = width / height;
    const slope =
      Math.tan((suggested.fov * Math.PI) / 360) *
      (this.data.hasCamera ? 1 : Math.max(1, suggested.aspect / aspect));
    const half = slope * this.distance;
    Object.assign(this.camera, {
      aspect,
      fov: (360 / Math.PI) * Math.atan(slope),
      left: -half * aspect,
      right: half * aspect,
      top: half,
      bottom: -half,
    });
    const size = this.renderer.getSize(new THREE.Vector2());
    if (size.x !== width || size.y !== height) this.renderer.setSize(width, height, false);
    this.invalidate();
  }

  // Steps of the keyboard: sideways, upwards and inwards.
  nudge(across, up, inwards) {
    if (!this.renderer) return;
    const { camera, controls } = this;
    if (this.data.flat) {
      const move = new THREE.Vector3(across, up, 0).multiplyScalar(
        (0.1 * camera.top) / camera.zoom,
      );
      camera.position.add(move);
      controls.target.add(move);
      camera.zoom *= 1.15 ** inwards;
    } else {
      const offset = camera.position.clone().sub(controls.target);
      const sphere = new THREE.Spherical().setFromCartesianCoords(offset.x, offset.z, -offset.y);
      sphere.set(
        sphere.radius / 1.15 ** inwards,
        clamp(sphere.phi - 0.1 * up, 0.02, 3.12),
        sphere.theta + 0.15 * across,
      );
      offset.setFromSpherical(sphere);
      camera.position.set(offset.x, -offset.z, offset.y).add(controls.target);
    }
    this.wasMoved = true;
    controls.update();
    this.invalidate();
  }

  seek(time) {
    this.time = time;
    this.invalidate();
  }

  invalidate() {
    if (!this.renderer || this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.isDue = false;
    for (const cast of this.casts) {
      cast.pose(this.time);
      cast.paths.visible = this.showsPaths && cast.clip.layer.shown;
    }
    const points = this.casts[0].contactsAt(this.time).subarray(0, 3 * MOST_CONTACTS);
    const { position } = this.contacts.geometry.attributes;
    this.contacts.visible = this.showsContacts;
    const eye = this.camera.position.toArray(); // dots come a little towards it, out of the surfaces
    points.forEach(
      (value, k) =>
        (position.array[k] =
          value + (this.data.flat && k % 3 < 2 ? 0 : 0.02 * (eye[k % 3] - value))),
    );
    position.needsUpdate = true;
    this.contacts.geometry.setDrawRange(0, points.length / 3);
    const distance = this.camera.position.distanceTo(this.controls.target);
    const size = Math.max(distance, this.distance);
    Object.assign(this.camera, { near: distance / 50, far: (this.data.flat ? 2 : 50) * size });
    if (this.scene.fog) Object.assign(this.scene.fog, { near: 0.6 * size, far: 3.6 * size });
    this.camera.updateProjectionMatrix();
    this.renderer.render(this.scene, this.camera);
  }
}
