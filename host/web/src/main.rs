//! Serves the example page on this machine.

fn main() -> Result<(), dunnage_web::Error> {
    let site = dunnage_web::Site::build()?;
    let server = tiny_http::Server::http("127.0.0.1:0")?;
    println!("Open http://{}/ in a browser that has WebGPU.", server.server_addr());
    for request in server.incoming_requests() {
        let response = site.respond(request.url());
        // A browser that has gone away needs no answer.
        _ = request.respond(response);
    }
    Ok(())
}
