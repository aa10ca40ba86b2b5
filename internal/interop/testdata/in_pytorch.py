"""Loads the safetensors export of every network, and differentiates it both ways."""
import safetensors.torch
import torch

from reference import networks

for network in networks():
    state = safetensors.torch.load_file(network.export(".safetensors"))
    modules = []
    for i in range(0, len(state), 2):
        modules += [torch.nn.Linear(*reversed(state[f"{i}.weight"].shape)), torch.nn.ReLU()]
    model = torch.nn.Sequential(*modules[:-1])
    model.load_state_dict(state, assign=True)
    model.requires_grad_(False)
    x = torch.from_numpy(network.points(1000))
    for jacobian in torch.func.jacrev, torch.func.jacfwd:
        network.require(x.numpy(), model(x).numpy(), torch.vmap(jacobian(model))(x).numpy())
