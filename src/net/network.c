#include "net/network.h"

Layer network_layer(const Network *network, int layer) {
    int width = network->size.width, features = network->features.count;
    int offset = network->offset + (layer ? (features + 1 + (layer - 1) * (width + 1)) * width : 0);
    int reads = (layer ? width : features) + 1;
    if (layer < network->size.depth)
        return (Layer){offset, reads, width, reads};
    reads += layer && network->skips ? features : 0;
    return (Layer){offset, network->outputs, reads, reads};
}

int network_weight_count(const Network *network) {
    Layer last = network_layer(network, network->size.depth);
    return last.offset + last.rows * last.columns - network->offset;
}

bool network_is_linear(const Network *network, const double *weights) {
    return !network->size.depth || weights[network->offset] == 0;
}

void network_randomize(const Network *network, Random *random, double *weights) {
    for (int l = 0; l < network->size.depth; l++) {
        Layer layer = network_layer(network, l);
        for (int i = 0; i < layer.rows; i++)
            for (int j = 0; j < layer.columns; j++)
                weights[layer.offset + i * layer.columns + j] =
                    random_normal(random) * (i + 1 < layer.rows ? 1 / sqrt(layer.rows - 1) : 0.5);
    }
}
