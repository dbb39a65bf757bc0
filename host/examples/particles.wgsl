fn main(i: u32) {
    var particle = world_particles(i);
    if particle.state.tag == State_Resting {
        return;
    }
    let seconds = params();
    particle.velocity += vec2(world_wind(), -9.81) * seconds;
    particle.position += particle.velocity * seconds;
    if particle.position.y < 0.0 {
        particle.position.y = 0.0;
        particle.velocity.y *= -0.4;
        if particle.state.Flying.bounces_left == 0u {
            particle.state.tag = State_Resting;
        } else {
            particle.state.Flying.bounces_left -= 1u;
        }
    }
    world_particles_set(i, particle);
}
