# An executor plugin for tests. The template says what it is to do.
import json, os, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = open('/var/run/argo/token').read().strip()
calls = 0


class Plugin(BaseHTTPRequestHandler):
    def do_POST(self):
        global calls
        calls += 1
        args = json.loads(self.rfile.read(int(self.headers['Content-Length'])))
        self.send_response(200 if self.headers['Authorization'] == 'Bearer ' + TOKEN else 403)
        order = args['template']['plugin'].get('test')
        reply = {} if order is None else self.carry_out(order)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def carry_out(self, order):
        print('call', calls, flush=True)
        if order.get('hang'):
            time.sleep(3600)
        # /dev/shm is the pod's, so it outlasts the container.
        if order.get('dieOnce') and not os.path.exists('/dev/shm/died'):
            open('/dev/shm/died', 'w').close()
            os._exit(1)
        if calls < order.get('calls', 1):
            return {'node': {'phase': 'Running', 'message': 'under way'}, 'requeue': '1s'}
        seen = {
            'origin': os.environ['ORIGIN'],
            'calls': calls,
            'files': os.listdir('/var/run/argo'),
            'hasAccount': os.path.exists('/var/run/secrets/kubernetes.io/serviceaccount/token'),
        }
        outputs = {'result': json.dumps(seen), 'parameters': [{'name': 'echo', 'value': order.get('echo', '')}]}
        return {'node': {'phase': order.get('phase', 'Succeeded'), 'message': 'done', 'outputs': outputs}}


ThreadingHTTPServer(('', 4355), Plugin).serve_forever()
