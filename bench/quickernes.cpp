// A C interface to quickerNES, for the benchmark's race of states. tools/bench builds it against a checkout.

#include <cstdint>
#include <vector>

#include <jaffarCommon/deserializers/contiguous.hpp>
#include <jaffarCommon/serializers/contiguous.hpp>

#include "core/emu.hpp"

struct Peer {
  quickerNES::Emu emulator;
  std::vector<uint8_t> rom;
  std::vector<uint8_t> states[2];
};

extern "C" {

void peer_close(Peer *peer) { delete peer; }

// Null if quickerNES cannot run the game.
Peer *peer_open(const uint8_t *rom, size_t size) {
  Peer *peer = new Peer;
  peer->rom.assign(rom, rom + size);
  if (peer->emulator.load_ines(peer->rom.data(), size) != nullptr) {
    peer_close(peer);
    return nullptr;
  }
  peer->emulator.setControllerType(quickerNES::Core::controllerType_t::joypad_t);
  jaffarCommon::serializer::Contiguous counter;
  peer->emulator.serializeState(counter);
  for (auto &state : peer->states) {
    state.resize(counter.getOutputSize());
  }
  return peer;
}

void peer_save(Peer *peer, size_t slot) {
  jaffarCommon::serializer::Contiguous writer(peer->states[slot].data());
  peer->emulator.serializeState(writer);
}

void peer_restore(Peer *peer, size_t slot) {
  jaffarCommon::deserializer::Contiguous reader(peer->states[slot].data());
  peer->emulator.deserializeState(reader);
}

void peer_run_frame(Peer *peer, uint8_t buttons) { peer->emulator.emulate_skip_frame(buttons, 0, 0, 0); }
}
