#include "support/weights.h"

#include "format/scene/scene_file.h"
#include "format/scene/weight_file.h"
#include "model/learned.h"
#include "support/check.h"

void randomize_networks(Scene *scene, uint64_t seed, double unevenness) {
    Random random = random_stream(seed, 0);
    for (const Network *net = scene->networks; net < scene->networks + scene->network_count;
         net++) {
        Layer last = network_layer(net, net->size.depth);
        double size = net->skips && net->outputs > 1 ? unevenness : 1;
        network_randomize(net, &random, scene->weights);
        for (int k = 0; k < last.rows * last.columns; k++)
            scene->weights[last.offset + k] =
                size * net->spread * random_normal(&random) / sqrt(last.columns);
    }
    for (int k = 0; k < scene->learned_count; k++)
        ((Gauge *)&scene->weights[scene->learned[k].gauge])->stage = STAGE_ACTIVE;
}

Text with_random_weights(const char *scene_text, uint64_t seed, double unevenness) {
    Scene *scene = scene_from_text(scene_text);
    randomize_networks(scene, seed, unevenness);
    Context context = {0};
    if (!weight_file_write(&context, scene, scene->weights, "random.npz"))
        fail_msg("%s", context.message);
    scene_free(scene);
    Text text = {0};
    text_add(&text, "%s\nweights: random.npz\n", scene_text);
    return text;
}
