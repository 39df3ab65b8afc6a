// Qt Quick 3D draws the scene of race_cases.py that is its argument. window.py has the protocol.
import QtQuick
import QtQuick3D

Window {
    id: window

    property var job: JSON.parse(Qt.application.arguments[Qt.application.arguments.length - 1])
    property bool sunlit: !job.environment
    property var figures: []
    property var frames: []
    property bool waiting: false

    // Qt's shadows expect centimetres.
    function place(metres) {
        return Qt.vector3d(...metres).times(100)
    }

    // The angles that turn -Z to a direction.
    function facing(x, y, z) {
        return Qt.vector3d(Math.atan2(y, Math.hypot(x, z)), Math.atan2(-x, -z), 0).times(180 / Math.PI)
    }

    function askForFrames() {
        const request = new XMLHttpRequest()
        request.onreadystatechange = () => {
            if (request.readyState !== XMLHttpRequest.DONE)
                return
            frames = JSON.parse(request.responseText)
            waiting = false
            nextFrame()
        }
        waiting = true
        request.open("POST", job.url)
        request.send("")
    }

    function nextFrame() {
        if (frames.length) {
            frames.shift().forEach((time, index) => figures[index].milliseconds = 1000 * time)
            view.update()
        } else if (!waiting) {
            askForFrames()
        }
    }

    width: job.width
    height: job.height
    visible: true
    color: job.background
    onFrameSwapped: nextFrame()

    Component.onCompleted: {
        const component = Qt.createComponent(job.component)
        if (component.status !== Component.Ready) {
            console.error(component.errorString())
            Qt.exit(1)
        }
        figures = job.places.map(metres => component.createObject(
            view.scene, {position: place(metres), scale: place([1, 1, 1])}))
    }

    View3D {
        id: view
        anchors.fill: parent

        // The other modes draw into a texture first.
        renderMode: View3D.Underlay
        environment: SceneEnvironment {
            backgroundMode: SceneEnvironment.Color
            clearColor: job.background
            lightProbe: sunlit ? null : panorama
        }

        Texture {
            id: panorama
            source: job.probe ?? ""
        }

        PerspectiveCamera {
            position: place(job.eye)
            eulerRotation: facing(...job.target.map((value, axis) => value - job.eye[axis]))
            fieldOfView: job.vfov
            clipNear: 100 * job.near
            clipFar: 100 * job.far
        }

        DirectionalLight {
            property real ambient: Math.pow(job.ambient, 1 / 2.2)

            visible: sunlit
            eulerRotation: facing(...job.sunlight)
            brightness: job.sun
            ambientColor: Qt.rgba(ambient, ambient, ambient, 1)
            castsShadow: true
            shadowFactor: 100
            shadowFilter: 1
            shadowMapFar: 3000
            shadowMapQuality: Light.ShadowMapQualityHigh // 1024 texels
        }

        Model {
            visible: sunlit
            source: "#Rectangle"
            eulerRotation.x: -90
            scale: Qt.vector3d(job.floor, job.floor, 1)
            materials: DefaultMaterial {
                diffuseColor: job.floor_color
            }
        }
    }
}
